package datadir

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"
)

// A blocked flock(2) cannot be cancelled, so waiters try again at this interval.
const lockRetry = 25 * time.Millisecond

// LockTargets waits until no other holder has any of the names, and holds them
// until release is called or the process ends. Names are taken in sorted order,
// so two callers with overlapping names cannot deadlock.
func (d *Dir) LockTargets(ctx context.Context, names ...string) (release func(), err error) {
	var held []*flock.Flock
	release = func() {
		for _, lock := range held {
			_ = lock.Close() // The lock goes with its descriptor even if closing reports an error.
		}
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		// Hashed, since a name may hold slashes or be longer than a file name can be.
		sum := sha256.Sum256([]byte(name))
		lock := flock.New(filepath.Join(d.locks(), fmt.Sprintf("%x", sum[:16])))
		if _, err := lock.TryLockContext(ctx, lockRetry); err != nil {
			release()
			return nil, fmt.Errorf("waiting for other commands to finish with %s: %w", name, err)
		}
		held = append(held, lock)
	}
	return release, nil
}
