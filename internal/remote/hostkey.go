package remote

import (
	"fmt"
	"slices"

	"golang.org/x/crypto/ssh"
)

// KeyChangedError says that a server showed another key than the pinned one.
// No credential was sent to it. Both keys are in the form of authorized_keys.
type KeyChangedError struct {
	Bastion         bool
	Pinned, Offered string
}

func (e *KeyChangedError) Error() string {
	return fmt.Sprintf("its SSH host key has changed from %s to %s", Fingerprint(e.Pinned), Fingerprint(e.Offered))
}

// pinError is an error of Target.Pin. It concerns one caller, not the server.
type pinError struct{ error }

func (e pinError) Unwrap() error { return e.error }

// trust reports a key at first contact.
func (h hop) trust(key ssh.PublicKey) error {
	if h.HostKey != "" || h.pin == nil {
		return nil
	}
	if err := h.pin(h.bastion, formatKey(key)); err != nil {
		return pinError{fmt.Errorf("pin its SSH host key: %w", err)}
	}
	return nil
}

// hostKeyAlgorithms puts the pinned key's algorithms first, so that a server with
// several keys shows that one. The others follow, so that a server that has lost
// it shows a key that the user can accept. Certificates are left out: they are
// renewed, and a pin would not survive that.
func hostKeyAlgorithms(pinned ssh.PublicKey) []string {
	rsa := []string{ssh.KeyAlgoRSASHA512, ssh.KeyAlgoRSASHA256}
	all := append([]string{ssh.KeyAlgoED25519, ssh.KeyAlgoECDSA256, ssh.KeyAlgoECDSA384, ssh.KeyAlgoECDSA521}, rsa...)
	if pinned == nil {
		return all
	}
	first := []string{pinned.Type()}
	if pinned.Type() == ssh.KeyAlgoRSA {
		first = rsa
	}
	return slices.Concat(first, slices.DeleteFunc(all, func(name string) bool { return slices.Contains(first, name) }))
}
