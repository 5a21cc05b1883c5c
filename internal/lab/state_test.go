package lab

import (
	"os"
	"strings"
	"testing"

	"boatyard.io/boatyard/internal/fault"
)

func TestStateIsKeptPrivately(t *testing.T) {
	dir, want := folder(t.TempDir()), exampleState(3)
	if err := dir.save(want); err != nil {
		t.Fatal(err)
	}
	if got, err := dir.load(); err != nil || got != want {
		t.Errorf("loaded %v, %v; want %v", got, err, want)
	}
	if info, err := os.Stat(dir.state()); err != nil || info.Mode() != 0o600 {
		t.Errorf("the file with the password is %v, %v; want mode 0600", info, err)
	}
}

func TestBadStateIsRefused(t *testing.T) {
	for text, cause := range map[string]string{
		`{"version": 1`: "unexpected end",
		`{"version": 2, "subnet": "172.30.0.0/24"}`: "version 2",
		`{"version": 1}`:                                         "subnet",
		`{"version": 1, "subnet": "fd00::/24"}`:                  "subnet",
		`{"version": 1, "subnet": "172.30.0.0/24", "hosts": -1}`: "-1 hosts",
		`{"version": 1, "subnet": "172.30.0.0/24", "hosts": 33}`: "33 hosts",
	} {
		dir := folder(t.TempDir())
		if err := os.WriteFile(dir.state(), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := dir.load()
		if err == nil || !strings.Contains(err.Error(), cause) || !strings.Contains(err.Error(), dir.state()) || fault.Problem(err).Fix == "" {
			t.Errorf("%s: got %v, want the file, %q and a fix", text, err, cause)
		}
	}
}

func TestFolderCannotAddMountOptions(t *testing.T) {
	t.Setenv(dirVariable, "/srv/lab,upperdir=/etc")
	if dir, err := labFolder(); err == nil {
		t.Errorf("accepted %s", dir)
	}
}
