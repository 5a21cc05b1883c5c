//go:build linux

package containerd

import (
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"

	"boatyard.io/boatyard/internal/fault"
	"boatyard.io/boatyard/internal/node/protocol"
)

const registriesDir = "/etc/containerd/certs.d"

// registryFiles renders each registry's hosts.toml and CA, by path.
func registryFiles(registries []protocol.Registry) (map[string]string, error) {
	files := map[string]string{}
	for _, registry := range registries {
		if registry.Host == "" || strings.HasPrefix(registry.Host, ".") || strings.ContainsAny(registry.Host, "/ \n\x00") {
			return nil, fault.New("registry %q is not a host name", registry.Host).
				WithFix("write it as image names do, such as registry.example:5000")
		}
		if registry.CA != "" {
			files[caFile(registry.Host)] = registry.CA
		}
		hosts, err := hostsFile(registry, registries)
		if err != nil {
			return nil, err
		}
		files[path.Join(registriesDir, registry.Host, "hosts.toml")] = hosts
	}
	return files, nil
}

func hostsFile(registry protocol.Registry, all []protocol.Registry) (string, error) {
	var text strings.Builder
	text.WriteString("# Written by Boatyard.\n")
	if registry.PlainHTTP {
		fmt.Fprintf(&text, "server = %s\n", quote("http://"+serverOf(registry.Host)))
	}
	if registry.CA != "" {
		fmt.Fprintf(&text, "ca = %s\n", quote(caFile(registry.Host)))
	}
	for i, mirror := range registry.Mirrors {
		if slices.Contains(registry.Mirrors[:i], mirror) {
			continue
		}
		address, err := url.Parse(mirror)
		if err != nil || address.Host == "" || (address.Scheme != "http" && address.Scheme != "https") {
			// The URL stays out of the message, since it may hold a password.
			return "", fault.New("mirror %d of registry %s is not a URL", i+1, registry.Host).WithFix("start it with https:// or http://")
		}
		fmt.Fprintf(&text, "\n[host.%s]\ncapabilities = [\"pull\", \"resolve\"]\n", quote(mirror))
		// A proxy project's URL names the API's root itself, as in /v2/dockerhub.
		if strings.Contains(path.Clean(address.Path), "/v2/") {
			text.WriteString("override_path = true\n")
		}
		if slices.ContainsFunc(all, func(r protocol.Registry) bool { return r.Host == address.Host && r.CA != "" }) {
			fmt.Fprintf(&text, "ca = %s\n", quote(caFile(address.Host)))
		}
	}
	return text.String(), nil
}

func caFile(registry string) string { return path.Join(registriesDir, registry, "ca.crt") }

// serverOf is the host that answers for a registry's name.
func serverOf(registry string) string {
	if registry == "docker.io" {
		return "registry-1.docker.io"
	}
	return registry
}
