package tool

import (
	"strings"
	"testing"

	"boatyard.io/boatyard/internal/fault"
)

func TestRequireNamesWhatToInstall(t *testing.T) {
	if err := Require("sh"); err != nil {
		t.Error(err)
	}
	t.Setenv("PATH", t.TempDir())
	err := Require("runc", "mmdebstrap")
	if err == nil || !strings.HasSuffix(fault.Problem(err).Fix, "apt-get install runc mmdebstrap") {
		t.Errorf("got %v, want the command that installs both", err)
	}
}

func TestRunReportsTheEndOfStandardError(t *testing.T) {
	_, err := Run(Command(t.Context(), "sh", "-c", "seq 1000 1100 >&2; exit 3"))
	if err == nil || !strings.Contains(err.Error(), "exit status 3\n1081\n") || !strings.HasSuffix(err.Error(), "\n1100") {
		t.Errorf("got %v", err)
	}
}
