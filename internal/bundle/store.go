package bundle

import (
	"bufio"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"os"
	"path/filepath"

	"boatyard.io/boatyard/internal/fault"
	"boatyard.io/boatyard/internal/node/protocol"
)

// blobDir holds the blobs by digest, in a store, a bundle and an OCI layout alike.
const blobDir = "blobs/sha256/"

// Store is a folder of blobs, named by their digests. A blob appears whole or not
// at all, so several processes can share the folder.
type Store struct {
	dir string
}

// NewStore returns the store in dir, which the first write creates.
func NewStore(dir string) *Store { return &Store{dir: dir} }

// Set returns the set of artifacts that were added to s.
func (s *Store) Set(kubernetesVersion string, artifacts []protocol.Artifact) *Set {
	return &Set{Kubernetes: plainVersion(kubernetesVersion), Artifacts: sorted(artifacts), Origin: s.dir, blobs: s}
}

// add stores what write produces, and completes a with its digest and size.
func (s *Store) add(a protocol.Artifact, write func(io.Writer) error) (protocol.Artifact, error) {
	if err := checkDescription(a); err != nil {
		return protocol.Artifact{}, err
	}
	var err error
	a.SHA256, a.Size, err = s.put(write)
	return a, err
}

func (s *Store) put(write func(io.Writer) error) (digest string, size int64, err error) {
	if err := os.MkdirAll(filepath.Join(s.dir, blobDir), 0o755); err != nil {
		return "", 0, err
	}
	f, err := s.createTemp()
	if err != nil {
		return "", 0, err
	}
	defer os.Remove(f.Name())
	defer f.Close()

	hash := sha256.New()
	w := bufio.NewWriterSize(io.MultiWriter(f, hash), 256<<10)
	if err := write(w); err != nil {
		return "", 0, err
	}
	if err := w.Flush(); err != nil {
		return "", 0, err
	}
	if size, err = f.Seek(0, io.SeekCurrent); err != nil {
		return "", 0, err
	}
	if err := errors.Join(f.Chmod(0o644), f.Sync(), f.Close()); err != nil {
		return "", 0, err
	}
	digest = hex.EncodeToString(hash.Sum(nil))
	return digest, size, os.Rename(f.Name(), s.blobPath(digest))
}

func (s *Store) createTemp() (*os.File, error) {
	if err := os.MkdirAll(s.tempDir(), 0o755); err != nil {
		return nil, err
	}
	return os.CreateTemp(s.tempDir(), "")
}

func (s *Store) tempDir() string { return filepath.Join(s.dir, "tmp") }

func (s *Store) blobPath(digest string) string { return filepath.Join(s.dir, blobDir, digest) }

func (s *Store) locate(a protocol.Artifact) (path string, offset int64) {
	return s.blobPath(a.SHA256), 0
}

// reject drops the blob, so that the next Download fetches it again.
func (s *Store) reject(a protocol.Artifact, cause error) error {
	fix := "try again, which downloads it again"
	if err := os.Remove(s.blobPath(a.SHA256)); err != nil && !errors.Is(err, os.ErrNotExist) {
		fix = "delete " + s.blobPath(a.SHA256) + ", then " + fix
	}
	return fault.New("cache %s: %s is corrupt: %w", s.dir, label(a), cause).WithFix("%s", fix)
}
