package lab

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"strings"

	"boatyard.io/boatyard/internal/fault"
)

const (
	dirVariable  = "BOATYARD_LAB_DIR"
	defaultDir   = "/var/lib/boatyard-lab"
	stateVersion = 1
)

// folder holds everything of a lab but the cached image.
type folder string

func (f folder) state() string      { return filepath.Join(string(f), "lab.json") }
func (f folder) stateDraft() string { return f.state() + ".new" }
func (f folder) network() string    { return filepath.Join(string(f), "lab-netns") }
func (f folder) containers() string { return filepath.Join(string(f), "lab-runc") }
func (f folder) hosts() string      { return filepath.Join(string(f), "lab-hosts") }

// What a host's folder holds, beside runc's config.json.
const (
	rootDir    = "root"
	upperDir   = "upper"
	workDir    = "work"
	varLibDir  = "var-lib"
	consoleLog = "console.log"
)

func (h *Host) path(name string) string { return filepath.Join(h.dir.hosts(), h.Name, name) }

func labFolder() (folder, error) {
	dir, err := filepath.Abs(cmp.Or(os.Getenv(dirVariable), defaultDir))
	if err != nil {
		return "", err
	}
	if strings.ContainsAny(dir, `,:\`) {
		return "", fault.New("the lab's folder %s has a comma, colon or backslash, which an overlay mount cannot take", dir).
			WithFix("set %s to another folder", dirVariable)
	}
	return folder(dir), nil
}

// state is what a later process needs to find the lab.
type state struct {
	Version  int          `json:"version"`
	Subnet   netip.Prefix `json:"subnet"`
	Password string       `json:"password"`
	// Image is the folder under every host's overlay.
	Image string `json:"image"`
	// Hosts counts the hosts whose disks are complete.
	Hosts int `json:"hosts"`
}

func (f folder) load() (state, error) {
	data, err := os.ReadFile(f.state())
	if err != nil {
		return state{}, err
	}
	s, err := parseState(data)
	if err != nil {
		return state{}, fault.New("%s: %w", f.state(), err).WithFix("run: boatyard lab down")
	}
	return s, nil
}

func parseState(data []byte) (state, error) {
	var s state
	if err := json.Unmarshal(data, &s); err != nil {
		return state{}, err
	}
	switch {
	case s.Version != stateVersion:
		return state{}, fmt.Errorf("its format is version %d, and this program reads version %d", s.Version, stateVersion)
	case !s.Subnet.Addr().Is4() || s.Subnet.Bits() != subnetBits:
		return state{}, fmt.Errorf("its subnet is not an IPv4 /%d", subnetBits)
	case s.Hosts < 0 || s.Hosts > MaxHosts:
		return state{}, fmt.Errorf("it counts %d hosts, and a lab has at most %d", s.Hosts, MaxHosts)
	}
	return s, nil
}

func (f folder) save(s state) error {
	data, err := json.MarshalIndent(s, "", "  ")
	if err != nil {
		return err
	}
	if err := os.WriteFile(f.stateDraft(), data, 0o600); err != nil {
		return err
	}
	return os.Rename(f.stateDraft(), f.state())
}
