package debian

import (
	"context"
	"os"
	"slices"

	"boatyard.io/boatyard/internal/fault"
	"boatyard.io/boatyard/internal/lab/tool"
)

// The release that trees are made of.
const (
	// Suite is the release's name for apt.
	Suite = "bookworm"
	// OS is the release as ID-VERSION.
	OS = "debian-12"
)

// Bootstrap fills the empty folder dir. The options are mmdebstrap's.
func Bootstrap(ctx context.Context, dir string, options ...string) error {
	if err := tool.Require("mmdebstrap"); err != nil {
		return err
	}
	if os.Geteuid() != 0 {
		return fault.New("only root can unpack Debian's packages").WithFix("run the same command with sudo")
	}
	// In a mount namespace of its own, a killed mmdebstrap cannot leave the machine's
	// /dev or /sys mounted in a folder that is about to be removed.
	args := slices.Concat([]string{"--mount", "mmdebstrap", "--mode=root", "--format=directory"},
		options, []string{Suite, dir}, machineSources())
	_, err := tool.Run(tool.Command(ctx, "unshare", args...))
	return err
}

// machineSources reads only the two files in which Debian keeps its own sources.
// Either may be missing.
func machineSources() []string {
	list, _ := os.ReadFile("/etc/apt/sources.list")
	stanzas, _ := os.ReadFile("/etc/apt/sources.list.d/debian.sources")
	return selectSources(append(parseList(string(list)), parseStanzas(string(stanzas))...))
}
