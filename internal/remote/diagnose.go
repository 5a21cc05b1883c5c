package remote

import (
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"

	"boatyard.io/boatyard/api/v1beta1"
	"boatyard.io/boatyard/internal/fault"
)

// unreachable explains a failed TCP connection. It goes by the text as well as the
// type, because a bastion reports its own failures as text.
func (h hop) unreachable(err error, from string) error {
	_, dns := errors.AsType[*net.DNSError](err)
	switch cause := rootCause(err); {
	case dns || mentions(cause, "not known", "name resolution", "no address associated", "does not resolve"):
		return fault.New("its name cannot be resolved%s: %s", from, cause).
			WithFix("correct %s, or give an IP address", h.field("address"))
	case mentions(cause, "refused"):
		return fault.New("it refuses connections to port %d%s", h.port(), from).
			WithFix("start sshd there, or correct %s", h.field("port"))
	case timedOut(err):
		return fault.New("it does not answer on port %d%s", h.port(), from).
			WithFix("check that it is powered on, that no firewall drops the port, and that %s is right", h.field("address"))
	default:
		return fault.New("it is unreachable%s: %s", from, cause).
			WithFix("check that it is powered on, that there is a route to it, and that %s is right", h.field("address"))
	}
}

// badHandshake explains a failure before authentication, given the first bytes that the server sent.
func (h hop) badHandshake(err error, greeting string) error {
	if mismatch, ok := errors.AsType[*ssh.AlgorithmNegotiationError](err); ok {
		return fault.New("its sshd offers no safe algorithm for the %s, only %s", mismatch.What, strings.Join(mismatch.RequestedAlgorithms, ", ")).
			WithFix("restore the default algorithms in its sshd_config, or upgrade OpenSSH")
	}
	switch firstLine, _, _ := strings.Cut(greeting, "\n"); {
	case strings.Contains(greeting, "SSH-"):
		return fault.New("the SSH handshake broke off: %s", rootCause(err)).
			WithFix("check its load and the network's MTU, and see its sshd's log: journalctl -u ssh -u sshd")
	case greeting == "" && timedOut(err):
		return fault.New("port %d takes connections, but no SSH server answers there", h.port()).
			WithFix("correct %s, or check that the machine is not overloaded", h.field("port"))
	case greeting == "" || mentions(greeting, "MaxStartups", "Not allowed at this time"):
		return fault.New("port %d closed the connection before the SSH handshake", h.port()).
			WithFix("check %s, and that sshd does not turn this machine away (MaxStartups, PerSourcePenalties, fail2ban)", h.field("port"))
	default:
		return fault.New("port %d does not speak SSH: it says %q", h.port(), strings.TrimSpace(firstLine)).
			WithFix("correct %s", h.field("port"))
	}
}

var errNeedsTerminal = errors.New("sudo needs a terminal")

// notStarted explains what the login shell or sudo said in place of starting a command.
func notStarted(user, said string) error {
	switch {
	case saysPasswordExpired(said):
		return passwordExpired(user)
	case mentions(said, noSudo):
		return fault.New("sudo is not installed, and user %s is not root", user).
			WithFix("install sudo there, or set spec.ssh.user to root")
	case mentions(said, "must have a tty"):
		return fault.New("%w", errNeedsTerminal).WithFix("add to its sudoers: Defaults:%s !requiretty", user)
	case mentions(said, "a password is required", "interactive authentication is required"):
		return fault.New("sudo asks user %s for a password, and there is none", user).
			WithFix("add %q to the Secret, or add to its sudoers: %s ALL=(ALL) NOPASSWD: ALL", v1beta1.SecretSudoPassword, user)
	case mentions(said, "not in the sudoers", "not allowed to execute", "not allowed to run sudo", "may not run sudo", "I'm afraid I can't do that"):
		return fault.New("user %s may not run commands as root with sudo", user).
			WithFix("add to its sudoers: %s ALL=(ALL) ALL", user)
	case mentions(said, "No space left on device"):
		return fault.New("its disk is full: %s", lastLines(said)).WithFix("free some space there")
	default:
		return fault.New("user %s logs in, but cannot start a command as root: %q", user, lastLines(said)).
			WithFix("check that it is a Linux host, that the user has a working shell, and that sudo /bin/sh works there")
	}
}

func saysPasswordExpired(text string) bool {
	return mentions(text, "password has expired", "password is expired", "change your password immediately", "password change required")
}

func passwordExpired(user string) error {
	return fault.New("the password of user %s has expired", user).
		WithFix("log in there once to change it, then update the Secret")
}

func ofBastion(bastion Endpoint, err error) error {
	return fmt.Errorf("bastion %s: %w", bastion.hostPort(), err)
}

func mentions(text string, phrases ...string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, strings.ToLower(phrase)) })
}

func timedOut(err error) bool {
	netErr, ok := errors.AsType[net.Error](err)
	return ok && netErr.Timeout()
}

// rootCause is the text of err without the addresses that its wrappers add.
func rootCause(err error) string {
	if dns, ok := errors.AsType[*net.DNSError](err); ok {
		return dns.Err
	}
	if rejected, ok := errors.AsType[*ssh.OpenChannelError](err); ok {
		return rejected.Message
	}
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err.Error()
}
