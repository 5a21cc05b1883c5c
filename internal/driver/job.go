package driver

import (
	"io"
	"slices"

	"boatyard.io/boatyard/internal/node/protocol"
)

// Job is a task with all that a driver needs to carry it out.
type Job struct {
	Host    string
	Request protocol.Request
	// Uploads are the artifacts that the Upload step sends, and Open reads one.
	Uploads []protocol.Artifact
	Open    func(protocol.Artifact) (io.ReadCloser, error)
}

// Changes reports whether stopping in the middle of these steps could leave something half done.
func Changes(steps []protocol.Step) bool {
	return slices.ContainsFunc(steps, func(step protocol.Step) bool { return step.Revision != "" || step.Name == protocol.Reset })
}
