package lab

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"

	"golang.org/x/crypto/bcrypt"
	"golang.org/x/crypto/ssh"
)

var rootPassword = regexp.MustCompile(`(?m)^root:[^:]*`)

// personalize turns a copy of the image into this host.
func (h *Host) personalize(root *os.Root, password string) error {
	machineID := make([]byte, 16)
	rand.Read(machineID)
	for name, text := range map[string]string{
		"etc/hostname":   h.Name + "\n",
		"etc/hosts":      fmt.Sprintf("127.0.0.1 localhost\n::1 localhost\n%s %s\n", h.Address, h.Name),
		"etc/machine-id": fmt.Sprintf("%x\n", machineID),
		// Nothing listens there, so a lookup fails at once and never leaves the lab.
		"etc/resolv.conf":                fmt.Sprintf("nameserver %s\n", h.subnet.router()),
		"etc/ssh/sshd_config.d/lab.conf": "PermitRootLogin yes\n",
	} {
		if err := root.WriteFile(name, []byte(text), 0o644); err != nil {
			return err
		}
	}
	return errors.Join(maskUnits(root), writeHostKeys(root), setRootPassword(root, password))
}

func maskUnits(root *os.Root) error {
	for _, unit := range maskedUnits {
		link := path.Join("etc/systemd/system", unit)
		if err := root.Remove(link); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if err := root.Symlink("/dev/null", link); err != nil {
			return err
		}
	}
	return nil
}

// writeHostKeys makes keys of two types, since a client must cope with a choice.
func writeHostKeys(root *os.Root) error {
	_, edwards, err := ed25519.GenerateKey(rand.Reader)
	if err != nil {
		return err
	}
	nist, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return err
	}
	return errors.Join(
		writeHostKey(root, "etc/ssh/ssh_host_ed25519_key", edwards),
		writeHostKey(root, "etc/ssh/ssh_host_ecdsa_key", nist),
	)
}

func writeHostKey(root *os.Root, name string, key crypto.Signer) error {
	private, err := ssh.MarshalPrivateKey(key, "")
	if err != nil {
		return err
	}
	public, err := ssh.NewPublicKey(key.Public())
	if err != nil {
		return err
	}
	return errors.Join(
		root.WriteFile(name, pem.EncodeToMemory(private), 0o600),
		root.WriteFile(name+".pub", ssh.MarshalAuthorizedKey(public), 0o644),
	)
}

func setRootPassword(root *os.Root, password string) error {
	// The password is long and random, so a slow hash would only slow down logins.
	hash, err := bcrypt.GenerateFromPassword([]byte(password), bcrypt.MinCost)
	if err != nil {
		return err
	}
	shadow, err := root.ReadFile("etc/shadow")
	if err != nil {
		return err
	}
	if !rootPassword.Match(shadow) {
		return errors.New("the image's /etc/shadow has no root account")
	}
	return root.WriteFile("etc/shadow", rootPassword.ReplaceAllLiteral(shadow, append([]byte("root:"), hash...)), 0o640)
}
