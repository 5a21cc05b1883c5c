package remote

import (
	"bytes"
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/crypto/ssh"

	"boatyard.io/boatyard/api/v1beta1"
	"boatyard.io/boatyard/internal/fault"
)

// GenerateKey makes an Ed25519 key in OpenSSH's format.
func GenerateKey() (privatePEM []byte, err error) {
	_, key, err := ed25519.GenerateKey(nil)
	if err != nil {
		return nil, fmt.Errorf("generate an SSH key: %w", err)
	}
	block, err := ssh.MarshalPrivateKey(key, "boatyard")
	if err != nil {
		return nil, fmt.Errorf("encode an SSH key: %w", err)
	}
	return pem.EncodeToMemory(block), nil
}

// ParseKey reads a private key that has no passphrase. The authorized key is one
// line with no comment and no line break.
func ParseKey(privatePEM []byte) (signer ssh.Signer, authorizedKey string, err error) {
	signer, err = parsePrivateKey(privatePEM, "")
	if err != nil {
		return nil, "", err
	}
	return signer, formatKey(signer.PublicKey()), nil
}

// Fingerprint is the SHA-256 fingerprint of a public key, as ssh-keygen -l prints it.
func Fingerprint(authorizedKey string) string {
	key, err := parsePublicKey(authorizedKey)
	if err != nil {
		return "(not a valid key)"
	}
	return ssh.FingerprintSHA256(key)
}

func formatKey(key ssh.PublicKey) string {
	return strings.TrimSpace(string(ssh.MarshalAuthorizedKey(key)))
}

func parsePublicKey(authorizedKey string) (ssh.PublicKey, error) {
	key, _, _, _, err := ssh.ParseAuthorizedKey([]byte(authorizedKey))
	return key, err
}

func parsePrivateKey(text []byte, passphrase string) (ssh.Signer, error) {
	// Editors on Windows add a byte order mark and carriage returns.
	text = bytes.TrimPrefix(text, []byte("\uFEFF"))
	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))

	signer, err := ssh.ParsePrivateKey(text)
	if _, locked := errors.AsType[*ssh.PassphraseMissingError](err); locked {
		if passphrase == "" {
			return nil, fault.New("the private key needs a passphrase").
				WithFix("add %q to the Secret", v1beta1.SecretPassphrase)
		}
		signer, err = ssh.ParsePrivateKeyWithPassphrase(text, []byte(passphrase))
	}
	if err == nil {
		return signer, nil
	}
	if errors.Is(err, x509.IncorrectPasswordError) {
		return nil, fault.New("the passphrase does not open the private key").
			WithFix("correct %q in the Secret%s", v1beta1.SecretPassphrase, lineBreakHint(passphrase))
	}
	if _, notPublic := parsePublicKey(string(text)); notPublic == nil {
		return nil, fault.New("%q holds a public key", v1beta1.SecretPrivateKey).
			WithFix("put the private key in the Secret: the file without .pub")
	}
	return nil, fault.New("the private key cannot be read: %w", err).
		WithFix("put the whole key, in OpenSSH or PEM format, in %q of the Secret", v1beta1.SecretPrivateKey)
}

// lineBreakHint points at the usual mistake in a Secret that was made from a file.
func lineBreakHint(secret string) string {
	if strings.HasSuffix(secret, "\n") {
		return "; it ends with a line break"
	}
	return ""
}
