//go:build linux

package system

import (
	"net/url"
	"slices"
	"strings"

	"boatyard.io/boatyard/internal/node/protocol"
)

// ProxyEnvironment gives a proxy as NAME=value pairs, in both of the spellings that
// programs read. It is empty when there is no proxy.
func ProxyEnvironment(proxy protocol.Proxy) []string {
	if proxy.HTTP == "" && proxy.HTTPS == "" {
		return nil
	}
	var variables []string
	for _, variable := range [][2]string{
		{"HTTP_PROXY", proxy.HTTP},
		{"HTTPS_PROXY", proxy.HTTPS},
		{"NO_PROXY", strings.Join(slices.Concat(proxy.NoProxy, proxy.Nodes), ",")},
	} {
		if name, value := variable[0], variable[1]; value != "" {
			variables = append(variables, name+"="+value, strings.ToLower(name)+"="+value)
		}
	}
	return variables
}

// proxyPasswords gives each as it stands in its URL, and decoded.
func proxyPasswords(proxy protocol.Proxy) []string {
	var passwords []string
	for _, text := range []string{proxy.HTTP, proxy.HTTPS} {
		address, err := url.Parse(text)
		if err != nil {
			continue
		}
		if password, _ := address.User.Password(); password != "" {
			_, encoded, _ := strings.Cut(address.User.String(), ":")
			passwords = append(passwords, encoded, password)
		}
	}
	return passwords
}
