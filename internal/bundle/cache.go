package bundle

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/google/renameio/v2"

	"boatyard.io/boatyard/internal/node/protocol"
)

// record remembers what a source gave. Sources include their site, so that what
// one mirror served never reaches a cluster that trusts another.
type record struct {
	Format int    `json:"format"`
	Source string `json:"source"`
	// Artifact is set for a download, and Images for a list of images.
	Artifact protocol.Artifact `json:"artifact,omitzero"`
	Images   []string          `json:"images,omitempty"`
}

func (s *Store) recordPath(source string) string {
	return filepath.Join(s.dir, "sources", fmt.Sprintf("%x.json", sha256.Sum256([]byte(source))))
}

// recall returns an empty record in place of one that is missing or unusable.
func (s *Store) recall(source string) record {
	var r record
	encoded, err := os.ReadFile(s.recordPath(source))
	if err != nil || json.Unmarshal(encoded, &r) != nil || r.Format != format {
		return record{}
	}
	return r
}

func (s *Store) remember(r record) error {
	r.Format = format
	encoded, err := json.Marshal(r)
	if err != nil {
		return err
	}
	path := s.recordPath(r.Source)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return renameio.WriteFile(path, encoded, 0o644, renameio.WithTempDir(filepath.Dir(path)))
}

// cached returns the artifact that source gave, if its blob is still there.
func (s *Store) cached(source string) (protocol.Artifact, bool) {
	a := s.recall(source).Artifact
	if checkArtifact(a) != nil {
		return a, false
	}
	info, err := os.Stat(s.blobPath(a.SHA256))
	return a, err == nil && info.Size() == a.Size
}

func (s *Store) partialPath(digest string) string {
	return filepath.Join(s.tempDir(), digest+".partial")
}

// abandonedAfter is the age at which nobody is expected to continue a download.
const abandonedAfter = 7 * 24 * time.Hour

// sweep removes what killed processes left. A failure only costs disk space.
func (s *Store) sweep() {
	entries, _ := os.ReadDir(s.tempDir())
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > abandonedAfter {
			os.Remove(filepath.Join(s.tempDir(), entry.Name()))
		}
	}
}
