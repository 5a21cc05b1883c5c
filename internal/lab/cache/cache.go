package cache

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// Entry is a folder that is either complete or absent.
type Entry struct {
	// Name says to people what the folder holds.
	Name string
	// Recipe is everything that the content depends on.
	Recipe []string
	// Build fills an empty folder, which is moved afterwards.
	Build func(ctx context.Context, dir string) error
}

// Key is the name of the entry's folder, and can stand in another entry's recipe.
func (e Entry) Key() string {
	digest := sha256.Sum256(fmt.Appendf(nil, "%q", e.Recipe))
	return fmt.Sprintf("%s-%x", e.Name, digest[:6])
}

// Get returns the entry's folder, and builds it first if it is absent. Of several
// processes that ask at once, one builds and the others wait.
func (e Entry) Get(ctx context.Context) (string, error) {
	base, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(base, "boatyard", "lab", e.Key())
	if exists(dir) {
		return dir, nil
	}
	if err := os.MkdirAll(filepath.Dir(dir), 0o700); err != nil {
		return "", err
	}

	lock := flock.New(dir + ".lock")
	if _, err := lock.TryLockContext(ctx, 200*time.Millisecond); err != nil {
		return "", fmt.Errorf("waiting for another build of %s: %w", e.Name, err)
	}
	defer lock.Close()
	if exists(dir) {
		return dir, nil
	}
	if err := e.build(ctx, dir); err != nil {
		return "", fmt.Errorf("building %s: %w", e.Name, err)
	}
	return dir, nil
}

func (e Entry) build(ctx context.Context, dir string) error {
	partial := dir + ".partial"
	if err := os.RemoveAll(partial); err != nil {
		return err
	}
	if err := os.Mkdir(partial, 0o755); err != nil {
		return err
	}
	defer os.RemoveAll(partial)
	if err := e.Build(ctx, partial); err != nil {
		return err
	}
	return os.Rename(partial, dir)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
