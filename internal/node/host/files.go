package host

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// WriteFile makes the file at path hold data, and reports whether it had to.
func (h *Host) WriteFile(path string, data []byte, mode fs.FileMode) (changed bool, err error) {
	if info, err := os.Stat(h.Path(path)); err == nil && info.Mode().Perm() == mode {
		if old, err := os.ReadFile(h.Path(path)); err == nil && bytes.Equal(old, data) {
			return false, nil
		}
	}
	return true, h.Install(path, mode, writeBytes(data))
}

// Install replaces the file at path, atomically, with what write produces.
func (h *Host) Install(path string, mode fs.FileMode, write func(io.Writer) error) error {
	if err := h.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	if err := h.Track(path); err != nil {
		return err
	}
	return replace(h.Path(path), mode, write)
}

// MkdirAll makes a folder and its parents. A reset removes those that are empty by then.
func (h *Host) MkdirAll(path string, mode fs.FileMode) error {
	if h.Exists(path) {
		return nil
	}
	if err := h.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	if err := h.Track(path); err != nil {
		return err
	}
	return os.Mkdir(h.Path(path), mode)
}

// Exists reports whether anything is at path.
func (h *Host) Exists(path string) bool {
	_, err := os.Lstat(h.Path(path))
	return err == nil
}

// Track enters in the ledger that path is about to be written, and keeps the
// original of a file that is there.
func (h *Host) Track(path string) error {
	if slices.Contains(h.State.Added, path) || slices.Contains(h.State.Replaced, path) {
		return nil
	}
	if !h.Exists(path) {
		h.State.Added = append(h.State.Added, path)
		return h.Save()
	}
	if err := copyFile(h.Path(path), h.original(path)); err != nil {
		return err
	}
	h.State.Replaced = append(h.State.Replaced, path)
	return h.Save()
}

// Revert puts path back as it was before Boatyard wrote it. It leaves alone a path
// that Boatyard never wrote, and a folder that holds someone else's files.
func (h *Host) Revert(path string) error {
	switch {
	case slices.Contains(h.State.Replaced, path):
		if err := copyFile(h.original(path), h.Path(path)); err != nil {
			return err
		}
	case slices.Contains(h.State.Added, path):
		// ENOTEMPTY is an fs.ErrExist.
		if err := os.Remove(h.Path(path)); err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrExist) {
			return err
		}
	default:
		return nil
	}
	isPath := func(p string) bool { return p == path }
	h.State.Added = slices.DeleteFunc(h.State.Added, isPath)
	h.State.Replaced = slices.DeleteFunc(h.State.Replaced, isPath)
	return h.Save()
}

func (h *Host) original(path string) string {
	return h.Path(filepath.Join(StateDir, "originals", path))
}

func copyFile(from, to string) error {
	info, err := os.Lstat(from)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return err
	}
	if info.Mode()&fs.ModeSymlink != 0 {
		target, err := os.Readlink(from)
		if err != nil {
			return err
		}
		if err := os.Remove(to); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return os.Symlink(target, to)
	}
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	return replace(to, info.Mode().Perm(), func(w io.Writer) error {
		_, err := io.Copy(w, source)
		return err
	})
}

func writeBytes(data []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}
}

// replace writes beside path and renames, so that a power cut leaves the old
// file or the new one. The temporary name starts with a dot, which the kubelet
// skips in its manifests folder, and is fixed, so that crashes do not pile up files.
func replace(path string, mode fs.FileMode, write func(io.Writer) error) error {
	temporary := filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+".boatyard")
	file, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	err = write(file)
	if err == nil {
		err = errors.Join(file.Chmod(mode), file.Sync())
	}
	if err = errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(temporary))
	}
	return os.Rename(temporary, path)
}
