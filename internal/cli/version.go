package cli

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// version is set by the linker.
var version string

func release() string {
	if info, ok := debug.ReadBuildInfo(); version == "" && ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return cmp.Or(version, "v0.0.0-dev")
}

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print Boatyard's version",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			info := struct {
				Version  string `json:"version"`
				Go       string `json:"go"`
				Platform string `json:"platform"`
			}{release(), runtime.Version(), runtime.GOOS + "/" + runtime.GOARCH}
			if a.output.structured() {
				return encode(a, info)
			}
			_, err := fmt.Fprintf(a.out, "boatyard %s (%s, %s)\n", info.Version, info.Go, info.Platform)
			return err
		},
	}
}
