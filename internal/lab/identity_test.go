package lab

import (
	"bytes"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/crypto/bcrypt"
	"golang.org/x/crypto/ssh"
)

// personalized returns the files of a host, made from a sketch of the image.
func personalized(t *testing.T, h *Host) *os.Root {
	t.Helper()
	dir := t.TempDir()
	err := os.CopyFS(dir, fstest.MapFS{
		"etc/shadow":                      {Data: []byte("first:!*:1::::::\nroot:*:1:0:99999:7:::\nnotroot:*:1::::::\n")},
		"etc/resolv.conf":                 {Data: []byte("nameserver 192.0.2.53\n")},
		"etc/ssh/sshd_config.d":           {Mode: os.ModeDir},
		"etc/systemd/system/fstrim.timer": {},
	})
	if err != nil {
		t.Fatal(err)
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { root.Close() })
	if err := h.personalize(root, "example"); err != nil {
		t.Fatal(err)
	}
	return root
}

func read(t *testing.T, root *os.Root, name string) []byte {
	t.Helper()
	data, err := root.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestHostsHaveTheirOwnIdentity(t *testing.T) {
	hosts := newLab("/lab", exampleState(2)).Hosts
	first, second := personalized(t, hosts[0]), personalized(t, hosts[1])
	for _, name := range []string{"etc/hostname", "etc/machine-id", "etc/ssh/ssh_host_ed25519_key.pub", "etc/ssh/ssh_host_ecdsa_key.pub"} {
		if bytes.Equal(read(t, first, name), read(t, second, name)) {
			t.Errorf("two hosts have the same %s", name)
		}
	}
	if _, err := ssh.ParsePrivateKey(read(t, first, "etc/ssh/ssh_host_ed25519_key")); err != nil {
		t.Error(err)
	}
	if got := string(read(t, first, "etc/resolv.conf")); got != "nameserver 172.30.7.1\n" {
		t.Errorf("lookups can leave the lab: %q", got)
	}
}

func TestOnlyRootGetsThePassword(t *testing.T) {
	root := personalized(t, newLab("/lab", exampleState(1)).Hosts[0])
	shadow := string(read(t, root, "etc/shadow"))
	hash := strings.Split(strings.Split(shadow, "\n")[1], ":")[1]
	if err := bcrypt.CompareHashAndPassword([]byte(hash), []byte("example")); err != nil {
		t.Error(err)
	}
	if want := "first:!*:1::::::\nroot:" + hash + ":1:0:99999:7:::\nnotroot:*:1::::::\n"; shadow != want {
		t.Errorf("got %q, want %q", shadow, want)
	}
}

func TestUnitsThatActOnTheMachineAreMasked(t *testing.T) {
	root := personalized(t, newLab("/lab", exampleState(1)).Hosts[0])
	for _, unit := range strings.Fields(`
		getty@.service console-getty.service systemd-udevd.service
		systemd-sysctl.service systemd-binfmt.service systemd-modules-load.service systemd-remount-fs.service
		systemd-timesyncd.service systemd-pstore.service systemd-random-seed.service systemd-journald-audit.socket
		fstrim.timer fstrim.service e2scrub_all.timer e2scrub_reap.service
		sys-kernel-debug.mount sys-kernel-tracing.mount sys-kernel-config.mount dev-hugepages.mount
		sys-fs-fuse-connections.mount proc-sys-fs-binfmt_misc.mount proc-sys-fs-binfmt_misc.automount`) {
		if target, err := root.Readlink("etc/systemd/system/" + unit); target != "/dev/null" {
			t.Errorf("%s is not masked: %q, %v", unit, target, err)
		}
	}
}
