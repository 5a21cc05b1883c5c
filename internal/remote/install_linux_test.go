package remote

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"testing"
	"testing/iotest"

	"boatyard.io/boatyard/internal/fault"
)

func opener(content ...io.Reader) func() (io.ReadCloser, error) {
	return func() (io.ReadCloser, error) { return io.NopCloser(io.MultiReader(content...)), nil }
}

func digest(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

func namesIn(dir string) (names []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func TestPlatform(t *testing.T) {
	if arch, err := startServer(t).connect(t, "free").Platform(t.Context()); err != nil || arch != runtime.GOARCH {
		t.Errorf("got %q, %v", arch, err)
	}
}

func TestInstall(t *testing.T) {
	s := startServer(t)
	for _, user := range []string{"root", "tty"} {
		t.Run(user, func(t *testing.T) {
			conn, dir := s.connect(t, user), filepath.Join("/usr/local", scratchDir(t), "with space")
			install := func(name string, program []byte) {
				uploaded, err := conn.Install(t.Context(), dir+"/"+name, digest(program), opener(bytes.NewReader(program)))
				if err != nil || !uploaded {
					t.Fatalf("got %v, %v", uploaded, err)
				}
			}
			install("node-old", randomBytes(3<<20))
			must(t, os.WriteFile(dir+"/other", nil, 0o600))
			program := []byte("#!/bin/sh\necho hello\n")
			install("node-new", program)
			if names := namesIn(dir); !slices.Equal(names, []string{"node-new", "other"}) {
				t.Errorf("the folder holds %q", names)
			}
			var out bytes.Buffer
			if err := conn.Run(t.Context(), []string{dir + "/node-new"}, nil, &out); err != nil || out.String() != "hello\n" {
				t.Errorf("got %q, %v", out.String(), err)
			}

			uploaded, err := conn.Install(t.Context(), dir+"/node-new", digest(program), func() (io.ReadCloser, error) {
				return nil, errors.New("opened although it is there")
			})
			if err != nil || uploaded {
				t.Errorf("the second time: %v, %v", uploaded, err)
			}
		})
	}
}

func TestFailedInstallLeavesNothing(t *testing.T) {
	needSandbox(t)
	program := randomBytes(1 << 20)
	whole := func() (io.ReadCloser, error) { return opener(bytes.NewReader(program))() }
	corrupt := fault.New("the bundle is corrupt").WithFix("make it again")
	for name, tc := range map[string]struct {
		flags      uintptr
		options    string
		open       func() (io.ReadCloser, error)
		cause, fix string
	}{
		"full disk":   {options: "size=64k", open: whole, cause: "is full", fix: "free some space"},
		"noexec":      {flags: syscall.MS_NOEXEC, open: whole, cause: "mounted noexec", fix: "without noexec"},
		"read-only":   {flags: syscall.MS_RDONLY, open: whole, cause: "read-only", fix: "for writing"},
		"short":       {open: opener(bytes.NewReader(program[:1000])), cause: "does not match its checksum", fix: "try again"},
		"cut":         {open: opener(bytes.NewReader(program[:1000]), iotest.ErrReader(corrupt)), cause: "corrupt", fix: "make it again"},
		"cannot open": {open: func() (io.ReadCloser, error) { return nil, corrupt }, cause: "corrupt", fix: "make it again"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := scratchDir(t)
			must(t, syscall.Mount("tmpfs", dir, "tmpfs", tc.flags, tc.options))
			_, err := startServer(t).connect(t, "asked").Install(t.Context(), dir+"/node-1", digest(program), tc.open)
			wantFault(t, err, tc.cause, tc.fix)
			eventually(t, "the script has ended", func() bool { return !running(dir) })
			if names := namesIn(dir); len(names) > 0 {
				t.Errorf("left behind: %q", names)
			}
		})
	}
}
