package protocol

import (
	"time"

	"boatyard.io/boatyard/api/v1beta1"
)

// Facts are what Inspect finds on a host. They are observations only: package
// hostcheck judges them.
type Facts struct {
	v1beta1.HostFacts

	// Installation is nil on a host that no cluster of Boatyard's has claimed.
	Installation *v1beta1.Installation `json:"installation,omitempty"`
	// Blobs are the digests of the artifacts that the host holds, whole and verified.
	Blobs []string `json:"blobs,omitempty"`
	// MissingPackages are the OS packages that the Packages step would install.
	MissingPackages []string `json:"missingPackages,omitempty"`
	// ClockOffset is how far the host's clock is ahead of the manager's. The driver
	// sets it from the time of the event that carries the facts.
	ClockOffset time.Duration `json:"clockOffset,omitempty"`
}
