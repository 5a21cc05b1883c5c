//go:build lab

package e2e

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/klauspost/compress/zstd"

	"boatyard.io/boatyard/internal/bundle"
	"boatyard.io/boatyard/internal/node/protocol"
	"boatyard.io/boatyard/test/rig"
)

// startRegistry runs a real registry on the address ip. settings continue its "http" section.
func startRegistry(r *rig.Rig, ip, storage, settings string) (address string) {
	listener, err := net.Listen("tcp", ip+":0")
	r.Must(err)
	address = listener.Addr().String()
	r.Must(listener.Close())
	config := filepath.Join(r.T.TempDir(), "config.yml")
	r.Must(os.WriteFile(config, fmt.Appendf(nil, "version: 0.1\nstorage: {filesystem: {rootdirectory: %q}}\nhttp:\n  addr: %s\n%s", storage, address, settings), 0o600))
	registry := exec.CommandContext(r.T.Context(), "docker-registry", "serve", config)
	registry.Env = []string{}
	r.Must(registry.Start())
	r.T.Cleanup(func() { _ = registry.Wait() })
	r.Eventually("the registry listens", func() error {
		conn, err := net.Dial("tcp", address)
		if err == nil {
			err = conn.Close()
		}
		return err
	})
	return address
}

// startFileMirror serves the bundle's programs under the names and in the forms that upstream's sites have.
func startFileMirror(r *rig.Rig) (url string) {
	set, err := bundle.Open(r.Bundle)
	r.Must(err)
	files := map[string][]byte{}
	for _, artifact := range set.Artifacts {
		if artifact.Kind == protocol.ProgramsArtifact {
			files[artifact.Name] = upstreamForm(r, set, artifact)
		}
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		file, _, wantsSum := strings.Cut(path.Base(request.URL.Path), ".sha256")
		for name, data := range files {
			switch {
			case !strings.HasPrefix(file, name):
				continue
			case !wantsSum:
				_, _ = w.Write(data)
			case name == "runc":
				fmt.Fprintf(w, "%x  runc.%s\n", sha256.Sum256(data), set.Archs()[0])
			default:
				fmt.Fprintf(w, "%x  %s\n", sha256.Sum256(data), file)
			}
			return
		}
		http.NotFound(w, request)
	}))
	r.T.Cleanup(server.Close)
	return server.URL
}

// upstreamForm gives a lone program as it is, and several as a gzipped tar.
func upstreamForm(r *rig.Rig, set *bundle.Set, artifact protocol.Artifact) []byte {
	blob, err := set.Blob(artifact)
	r.Must(err)
	defer blob.Close()
	plain, err := zstd.NewReader(blob)
	r.Must(err)
	defer plain.Close()
	var packed bytes.Buffer
	compressor, err := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	r.Must(err)
	archive := tar.NewWriter(compressor)
	for entries := tar.NewReader(plain); ; {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			r.Must(errors.Join(archive.Close(), compressor.Close()))
			return packed.Bytes()
		}
		r.Must(err)
		data, err := io.ReadAll(entries)
		r.Must(err)
		if artifact.Name != "containerd" && artifact.Name != "cni-plugins" {
			return data
		}
		header.Name = strings.Replace(header.Name, "cni/", "./", 1)
		r.Must(archive.WriteHeader(header))
		_, err = archive.Write(data)
		r.Must(err)
	}
}

// proxy tunnels to the one server that it knows, for clients with the right password.
type proxy struct {
	target, user, password string

	mu    sync.Mutex
	asked []string
}

func (p *proxy) start(r *rig.Rig) (url string) {
	listener, err := net.Listen("tcp", r.Lab.Gateway.String()+":0")
	r.Must(err)
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: p}}
	server.Start()
	r.T.Cleanup(server.Close)
	return server.URL
}

func (p *proxy) destinations() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Compact(slices.Sorted(slices.Values(p.asked)))
}

func (p *proxy) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	p.mu.Lock()
	p.asked = append(p.asked, request.Host)
	p.mu.Unlock()
	user, password, _ := (&http.Request{Header: http.Header{"Authorization": request.Header["Proxy-Authorization"]}}).BasicAuth()
	if request.Method != http.MethodConnect || user != p.user || password != p.password {
		http.Error(w, "refused", http.StatusProxyAuthRequired)
		return
	}
	upstream, err := net.Dial("tcp", p.target)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	defer upstream.Close()
	client, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer client.Close()
	fmt.Fprint(client, "HTTP/1.1 200 OK\r\n\r\n")
	go func() { _, _ = io.Copy(upstream, client) }()
	_, _ = io.Copy(client, upstream)
}
