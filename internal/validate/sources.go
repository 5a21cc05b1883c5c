package validate

import (
	"crypto/x509"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"

	"boatyard.io/boatyard/api/v1beta1"
)

var noProxyPattern = regexp.MustCompile(`^[A-Za-z0-9*.:\[][A-Za-z0-9*._:/\[\]-]*$`)

func (r *report) proxy(proxy *v1beta1.Proxy) {
	if proxy == nil {
		return
	}
	at := spec.Child("proxy")
	const loginFix = "put username and password in a Secret, and name it in spec.proxy.secretName"
	if proxy.HTTP != "" {
		r.url(at.Child("http"), proxy.HTTP, loginFix)
	}
	switch {
	case proxy.HTTPS != "":
		r.url(at.Child("https"), proxy.HTTPS, loginFix)
	case proxy.HTTP != "":
		r.notice(at, "only http is set, so registries, which use TLS, are reached without the proxy").fix("set https too, usually to the same URL")
	default:
		r.incomplete(at, "the proxy has no URL").fix("set http and https, or remove spec.proxy")
	}
	for i, destination := range proxy.NoProxy {
		if !noProxyPattern.MatchString(destination) {
			r.refuse(at.Child("noProxy").Index(i), "%q is not one destination", destination).
				fix("write one address, range or domain in each entry, such as 192.0.2.0/24 or .example.com")
		}
	}
	if proxy.SecretName != "" {
		r.reference(at.Child("secretName"), proxy.SecretName)
	}
}

func (r *report) registries(registries []v1beta1.Registry) {
	for i, registry := range registries {
		at := spec.Child("registries").Index(i)
		if r.given(at.Child("host"), registry.Host, "the registry, such as docker.io") {
			if parsed, err := url.Parse("//" + registry.Host); err != nil || parsed.Host != registry.Host || !hasHostAndPort(parsed) {
				r.refuse(at.Child("host"), "it is not the host of a registry").
					fix("write it as image names do, such as docker.io or registry.example.com:5000, with no scheme, login or path")
			}
		}
		for j, mirror := range registry.Mirrors {
			r.url(at.Child("mirrors").Index(j), mirror, "add an entry for the mirror's own host, with a secretName")
		}
		if registry.SecretName != "" {
			r.reference(at.Child("secretName"), registry.SecretName)
		}
		switch {
		case registry.CA == "":
		case strings.Contains(registry.CA, "PRIVATE KEY"):
			r.refuse(at.Child("ca"), "it holds a private key, which anyone who reads the Cluster would see").fix("give only the certificate")
		case !x509.NewCertPool().AppendCertsFromPEM([]byte(registry.CA)):
			r.refuse(at.Child("ca"), "it is not a PEM certificate").fix(`give the file's content, from its BEGIN line to its END line, as a block after "|"`)
		case registry.PlainHTTP:
			r.refuse(at.Child("ca"), "a registry with plainHTTP shows no certificate").fix("keep one of the two")
		}
	}
}

func (r *report) artifacts(source v1beta1.ArtifactSource) {
	at := spec.Child("artifacts")
	if source.Bundle != "" && !filepath.IsAbs(source.Bundle) {
		r.refuse(at.Child("bundle"), "%q is not an absolute path", source.Bundle).fix("give the file's whole path on the machine where Boatyard runs")
	}
	if source.Bundle != "" && source.Mirrors != (v1beta1.Mirrors{}) {
		r.notice(at.Child("mirrors"), "with a bundle nothing is downloaded, so the mirrors are not used")
	}
	registry := source.Mirrors.Registry
	if registry != "" && !strings.Contains(registry, "://") {
		registry = "https://" + registry
	}
	mirrors := map[string]string{"kubernetes": source.Mirrors.Kubernetes, "github": source.Mirrors.GitHub, "registry": registry}
	for _, name := range sortedKeys(mirrors) {
		if mirrors[name] != "" {
			r.url(at.Child("mirrors", name), mirrors[name], "use a mirror that needs no login, or a bundle")
		}
	}
}
