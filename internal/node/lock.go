//go:build linux

package node

import (
	"context"
	"errors"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"boatyard.io/boatyard/internal/fault"
)

const (
	lockFile = "/run/boatyard.lock"
	// lockPatience is longer than any step takes to time out.
	lockPatience = 15 * time.Minute
)

// lock admits one request at a time. A step outlives a manager that is killed, so even
// a look at the host waits: it must see what that step leaves, not its middle.
func lock(ctx context.Context, root string, output func(string)) (unlock func(), err error) {
	file := flock.New(filepath.Join(root, lockFile))
	locked, err := file.TryLock()
	if err == nil && !locked {
		output("waiting for a step of an earlier run to finish")
		ctx, cancel := context.WithTimeout(ctx, lockPatience)
		defer cancel()
		if _, err = file.TryLockContext(ctx, 50*time.Millisecond); err == nil {
			// This line also finds out whether the manager still listens.
			output("it has finished")
		}
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, fault.New("another boatyard-node has held %s for %v", lockFile, lockPatience).WithFix("end that process")
	}
	return func() { _ = file.Close() }, err
}
