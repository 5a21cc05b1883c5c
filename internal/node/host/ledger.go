package host

import (
	"os"
	"path/filepath"
	"slices"
)

// Track enters in the ledger that path is about to be written, with the folders above
// it that are missing, and keeps the original of a file that is there.
func (h *Host) Track(path string) error {
	h.stateMu.Lock()
	defer h.stateMu.Unlock()
	switch {
	case h.tracked(path):
		return nil
	case h.Exists(path):
		if err := os.MkdirAll(filepath.Dir(h.original(path)), 0o700); err != nil {
			return err
		}
		if err := copyFile(h.Path(path), h.original(path)); err != nil {
			return err
		}
		h.State.Replaced = append(h.State.Replaced, path)
	default:
		h.enterMissing(path)
	}
	return h.save()
}

// Expect enters in the ledger those of the paths that do not exist, and that Boatyard
// or a program that it starts is about to make. It saves once for all of them.
func (h *Host) Expect(paths ...string) error {
	h.stateMu.Lock()
	defer h.stateMu.Unlock()
	before := len(h.State.Added)
	for _, path := range paths {
		h.enterMissing(path)
	}
	if len(h.State.Added) == before {
		return nil
	}
	return h.save()
}

func (h *Host) enterMissing(path string) {
	if parent := filepath.Dir(path); parent != path && !h.Exists(path) && !h.tracked(path) {
		h.enterMissing(parent)
		h.State.Added = append(h.State.Added, path)
	}
}

// Tracked reports whether path is in the ledger.
func (h *Host) Tracked(path string) bool {
	h.stateMu.Lock()
	defer h.stateMu.Unlock()
	return h.tracked(path)
}

func (h *Host) tracked(path string) bool {
	return slices.Contains(h.State.Added, path) || slices.Contains(h.State.Replaced, path)
}

// OnReset enters in the ledger a command that takes back a change about to be made.
func (h *Host) OnReset(args ...string) error {
	h.stateMu.Lock()
	defer h.stateMu.Unlock()
	if slices.ContainsFunc(h.State.Undo, func(known []string) bool { return slices.Equal(known, args) }) {
		return nil
	}
	h.State.Undo = append(h.State.Undo, args)
	return h.save()
}

// Revert puts path back as it was before Boatyard wrote it. It leaves alone a path
// that Boatyard never wrote, and a folder that holds someone else's files.
func (h *Host) Revert(path string) error {
	h.stateMu.Lock()
	defer h.stateMu.Unlock()
	if !h.tracked(path) {
		return nil
	}
	if err := h.revert(path); err != nil {
		return err
	}
	return h.save()
}

// RevertAll reverts every path of the ledger, each before the folder that holds it.
func (h *Host) RevertAll() error {
	h.stateMu.Lock()
	defer h.stateMu.Unlock()
	paths := slices.Concat(h.State.Added, h.State.Replaced)
	if len(paths) == 0 {
		return nil
	}
	slices.Sort(paths)
	for _, path := range slices.Backward(paths) {
		if err := h.revert(path); err != nil {
			return err
		}
	}
	return h.save()
}

func (h *Host) revert(path string) error {
	if slices.Contains(h.State.Replaced, path) {
		if err := os.MkdirAll(filepath.Dir(h.Path(path)), 0o755); err != nil {
			return err
		}
		if err := copyFile(h.original(path), h.Path(path)); err != nil {
			return err
		}
	} else {
		for _, file := range []string{temporaryFor(path), path} {
			// Removing fails on a read-only file system even where there is nothing to remove.
			if !h.Exists(file) {
				continue
			}
			if err := removeIfEmpty(h.Path(file)); err != nil {
				return err
			}
		}
	}
	isPath := func(p string) bool { return p == path }
	h.State.Added = slices.DeleteFunc(h.State.Added, isPath)
	h.State.Replaced = slices.DeleteFunc(h.State.Replaced, isPath)
	return nil
}

func (h *Host) original(path string) string {
	return h.Path(filepath.Join(StateDir, "originals", path))
}

// KeepOnly makes paths the files of a group that comes and goes with the settings. It
// reverts those that the group had before and no longer has. Call it before writing them.
func (h *Host) KeepOnly(group string, paths []string) error {
	for _, path := range h.NotedSet(group) {
		if !slices.Contains(paths, path) {
			if err := h.Revert(path); err != nil {
				return err
			}
		}
	}
	return h.NoteSet(group, paths)
}
