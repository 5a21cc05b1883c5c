package validate

import (
	"bytes"
	"net"
	"net/netip"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/crypto/ssh"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"boatyard.io/boatyard/api/v1beta1"
	"boatyard.io/boatyard/internal/wish"
)

// userPattern takes the accounts of directories too, such as ann@example.com and CORP\ann.
var userPattern = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9_.@\\-]{0,127}$`)

func (r *report) host(host, old *v1beta1.Host, s *wish.Snapshot) {
	r.address(spec.Child("address"), host.Spec.Address)
	if address := host.Spec.NodeAddress; address != "" && (!isIP(address) || netip.MustParseAddr(address).IsLoopback()) {
		r.refuse(spec.Child("nodeAddress"), "%q is not an IP address at which other hosts can reach this one", address).
			fix("write the address of one of the host's interfaces, such as 198.51.100.11")
	}
	r.hostKey(spec.Child("hostKey"), host.Spec.HostKey)
	r.login(spec.Child("ssh"), host.Spec.SSH.Login, s)
	if bastion := host.Spec.SSH.Bastion; bastion != nil {
		at := spec.Child("ssh", "bastion")
		r.address(at.Child("address"), bastion.Address)
		r.hostKey(at.Child("hostKey"), bastion.HostKey)
		r.login(at, bastion.Login, s)
	}

	for i := range s.Hosts {
		if other := &s.Hosts[i]; other.Name != host.Name && sameMachine(host.Spec, other.Spec) {
			r.refuse(spec.Child("address"), "hosts %s and %s are both at %s", host.Name, other.Name,
				net.JoinHostPort(host.Spec.Address, strconv.Itoa(int(host.Spec.SSH.PortOrDefault())))).
				fix("correct the address or the port, or remove one of the two")
			break
		}
	}

	if old != nil && old.Status.Installation != nil && wish.NodeAddress(old) != wish.NodeAddress(host) {
		at := spec.Child("address")
		if host.Spec.NodeAddress != old.Spec.NodeAddress {
			at = spec.Child("nodeAddress")
		}
		r.notice(at, "the host is in cluster %s, where its node keeps the address %s", old.Status.Installation.Owner, old.Status.Installation.NodeIP)
	}
}

// sameMachine knows that one private address behind two bastions may be two machines.
func sameMachine(a, b v1beta1.HostSpec) bool {
	if !isAddressEqual(a.Address, b.Address) || a.SSH.PortOrDefault() != b.SSH.PortOrDefault() {
		return false
	}
	x, y := a.SSH.Bastion, b.SSH.Bastion
	return x == nil || y == nil || isAddressEqual(x.Address, y.Address) && x.PortOrDefault() == y.PortOrDefault()
}

func isAddressEqual(a, b string) bool {
	if !strings.Contains(a, ":") && !strings.Contains(b, ":") {
		return strings.EqualFold(a, b) && isAddress(a)
	}
	x, errX := netip.ParseAddr(a)
	y, errY := netip.ParseAddr(b)
	return errX == nil && errY == nil && x.Unmap() == y.Unmap()
}

func (r *report) hostKey(at *field.Path, key string) {
	if key == "" {
		return
	}
	_, _, options, rest, err := ssh.ParseAuthorizedKey([]byte(key))
	if err != nil || len(options) > 0 || len(bytes.TrimSpace(rest)) > 0 {
		r.refuse(at, "it is not one public SSH key").
			fix("copy the line in the machine's /etc/ssh/ssh_host_ed25519_key.pub, or leave the field out to pin the key at first contact")
	}
}

func (r *report) login(at *field.Path, login v1beta1.Login, s *wish.Snapshot) {
	if !userPattern.MatchString(login.UserOrDefault()) {
		r.refuse(at.Child("user"), "it is not the name of an account").fix(`use letters, digits and _ . @ \ -, and start with a letter, a digit or _`)
	}
	if login.SecretName == "" {
		return
	}
	at = at.Child("secretName")
	if !r.reference(at, login.SecretName) {
		return
	}
	secret := s.Secret(login.SecretName)
	if secret == nil {
		r.pending(at, "there is no Secret %q", login.SecretName).
			fix("apply a Secret of that name with %s or %s", v1beta1.SecretPassword, v1beta1.SecretPrivateKey)
		return
	}
	data := SecretData(secret)
	if len(data[v1beta1.SecretPassword])+len(data[v1beta1.SecretPrivateKey])+len(data[v1beta1.SecretSudoPassword]) == 0 {
		r.pending(at, "Secret %s holds no login", secret.Name).
			fix("give it a value for %s, %s or %s", v1beta1.SecretPassword, v1beta1.SecretPrivateKey, v1beta1.SecretSudoPassword)
	}
}

// reference reports whether name could be that of an object.
func (r *report) reference(at *field.Path, name string) bool {
	before := len(r.findings)
	r.name(at, name, objectName)
	return len(r.findings) == before
}
