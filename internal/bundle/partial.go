package bundle

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"hash"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

// partialFile is a download on disk, named by the digest that it will have. So it can
// be continued from any mirror, and a file that changed upstream is never spliced.
type partialFile struct {
	file *os.File
	hash hash.Hash
	size int64
}

// openPartial waits until no one else works on the file, and reads what it has.
func openPartial(ctx context.Context, path string) (*partialFile, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return nil, err
	}
	p := &partialFile{file: file, hash: sha256.New()}
	if err = lock(ctx, file); err == nil {
		p.size, err = io.Copy(p.hash, cancellable{ctx, file})
	}
	if err != nil {
		file.Close()
		return nil, err
	}
	return p, nil
}

// lock holds the open file itself until it is closed, rather than its name. Anyone
// may then remove the name at any time.
func lock(ctx context.Context, file *os.File) error {
	for {
		err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if err == nil {
			return nil
		}
		if !errors.Is(err, syscall.EWOULDBLOCK) {
			return &fs.PathError{Op: "lock", Path: file.Name(), Err: err}
		}
		select {
		case <-time.After(20 * time.Millisecond):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (p *partialFile) Write(b []byte) (int, error) {
	n, err := p.file.Write(b)
	p.hash.Write(b[:n])
	p.size += int64(n)
	return n, err
}

func (p *partialFile) digest() string { return hex.EncodeToString(p.hash.Sum(nil)) }

func (p *partialFile) reset() error {
	p.hash.Reset()
	p.size = 0
	return p.file.Truncate(0)
}
