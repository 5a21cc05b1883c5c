package flannel

import (
	"bytes"
	"encoding/json"
	"net/netip"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

const (
	cniFile = "/etc/cni/net.d/10-boatyard.conflist"
	// leaseDir is emptied by a reboot, as is the list of pods that hold its addresses.
	// On a disk, each power cut could leak some.
	leaseDir = "/run/flannel/ipam"
)

type cniList struct {
	Version string      `json:"cniVersion"`
	Name    string      `json:"name"`
	Plugins []cniPlugin `json:"plugins"`
}

type cniPlugin struct {
	Type             string          `json:"type"`
	Bridge           string          `json:"bridge,omitzero"`
	MTU              int             `json:"mtu,omitzero"`
	IsDefaultGateway bool            `json:"isDefaultGateway,omitzero"`
	ForceAddress     bool            `json:"forceAddress,omitzero"`
	HairpinMode      bool            `json:"hairpinMode,omitzero"`
	IPAM             cniIPAM         `json:"ipam,omitzero"`
	Capabilities     map[string]bool `json:"capabilities,omitzero"`
}

type cniIPAM struct {
	Type    string       `json:"type"`
	DataDir string       `json:"dataDir"`
	Ranges  [][]cniRange `json:"ranges"`
	Routes  []cniRoute   `json:"routes"`
}

type cniRange struct {
	Subnet netip.Prefix `json:"subnet"`
}

type cniRoute struct {
	Destination netip.Prefix `json:"dst"`
}

// cniConfig gives what flannel's CNI plugin would pass on to the standard ones.
func (n network) cniConfig() ([]byte, error) {
	ipam := cniIPAM{Type: "host-local", DataDir: leaseDir}
	for _, f := range n.families {
		ipam.Ranges = append(ipam.Ranges, []cniRange{{f.node}})
		ipam.Routes = append(ipam.Routes, cniRoute{f.cluster})
	}
	data, err := json.MarshalIndent(cniList{Version: "1.0.0", Name: "boatyard", Plugins: []cniPlugin{
		{
			Type: "bridge", Bridge: "cni0", MTU: n.podMTU(), IPAM: ipam,
			IsDefaultGateway: true,
			// A node that joins again gets another range, and may still have its bridge.
			ForceAddress: true,
			// A pod may reach itself through its Service.
			HairpinMode: true,
		},
		{Type: "portmap", Capabilities: map[string]bool{"portMappings": true}},
	}}, "", "  ")
	return append(data, '\n'), err
}

func (n network) writeCNIConfig(path string) error {
	data, err := n.cniConfig()
	if err != nil {
		return err
	}
	if old, err := os.ReadFile(path); err == nil && bytes.Equal(old, data) {
		return nil
	}
	// containerd reloads on a rename within the folder, but not on one into it.
	return renameio.WriteFile(path, data, 0o644, renameio.WithTempDir(filepath.Dir(path)))
}
