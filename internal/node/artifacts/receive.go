//go:build linux

package artifacts

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"boatyard.io/boatyard/internal/fault"
	"boatyard.io/boatyard/internal/node/host"
)

// Receive reads size bytes and stores them as the blob with this digest, if they are it.
// It needs no lock on the host and leaves the ledger alone, so several may run at once.
func Receive(h *host.Host, sha256 string, size int64, from io.Reader) error {
	if !isDigest(sha256) || size < 0 {
		return fmt.Errorf("an artifact needs a SHA-256 digest in lower-case hex and a size, not %.80q and %d", sha256, size)
	}
	return host.ExplainFullDisk(host.BlobDir, receive(h, sha256, size, from))
}

func receive(h *host.Host, digest string, size int64, from io.Reader) error {
	for _, dir := range []string{host.BlobDir, ReceiptDir} {
		if err := os.MkdirAll(h.Path(dir), 0o700); err != nil {
			return err
		}
	}
	removeAbandoned(h, digest)
	file, err := os.CreateTemp(h.Path(host.BlobDir), partialPattern(digest))
	if err != nil {
		return err
	}
	defer file.Close()
	err = unix.Flock(int(file.Fd()), unix.LOCK_EX)
	if err == nil {
		err = fill(file, digest, size, from)
	}
	if err == nil {
		err = os.Rename(file.Name(), h.Path(blobPath(digest)))
	}
	if err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return os.WriteFile(h.Path(receiptPath(digest)), nil, 0o600)
}

func fill(file *os.File, digest string, size int64, from io.Reader) error {
	// Reserving the space finds a full disk before the transfer. Not every file system can.
	if err := unix.Fallocate(int(file.Fd()), 0, 0, size); errors.Is(err, unix.ENOSPC) || errors.Is(err, unix.EDQUOT) {
		return fmt.Errorf("an artifact needs %d MiB: %w", size>>20+1, err)
	}
	hash := sha256.New()
	received, err := io.CopyBuffer(io.MultiWriter(file, hash), io.LimitReader(from, size), make([]byte, 256<<10))
	if err != nil {
		return err
	}
	if received < size {
		return fault.New("artifact %.12s ended after %d of its %d bytes", digest, received, size).
			WithFix("check the connection to the host")
	}
	if actual := hex.EncodeToString(hash.Sum(nil)); actual != digest {
		return fault.New("artifact %.12s is corrupt: what arrived has the digest %.12s", digest, actual).
			WithFix("make the bundle again, or empty the manager's download cache")
	}
	return nil
}

func partialPattern(digest string) string { return "." + digest + "-*" }

// removeAbandoned frees the space of transfers that were killed. A live one holds its file's lock.
func removeAbandoned(h *host.Host, digest string) {
	for _, path := range h.Glob(filepath.Join(host.BlobDir, partialPattern(digest))) {
		file, err := os.Open(h.Path(path))
		if err != nil {
			continue
		}
		// An empty file may be one whose transfer is about to lock it.
		if info, err := file.Stat(); err == nil && info.Size() > 0 && unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB) == nil {
			_ = os.Remove(file.Name())
		}
		file.Close()
	}
}
