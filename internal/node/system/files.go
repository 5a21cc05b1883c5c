//go:build linux

package system

import (
	"context"
	"os"
	"path"
	"slices"
	"strings"

	"boatyard.io/boatyard/internal/fault"
	"boatyard.io/boatyard/internal/node/host"
	"boatyard.io/boatyard/internal/node/protocol"
)

const filesNote = "files"

// UserFiles lists the paths that Files has written.
func UserFiles(h *host.Host) []string { return h.NotedSet(filesNote) }

// Files writes the user's files, and reverts those that are no longer listed.
func Files(ctx context.Context, h *host.Host, r *protocol.Request) error {
	var paths []string
	for _, file := range r.Machine.Files {
		// A volume that named this file before it was listed was given an empty folder.
		if entries, err := os.ReadDir(h.Path(file.Path)); err == nil && len(entries) == 0 {
			if err := h.Revert(file.Path); err != nil {
				return err
			}
		}
		switch {
		case !path.IsAbs(file.Path) || path.Clean(file.Path) != file.Path || strings.ContainsRune(file.Path, 0):
			return fault.New("file %q has no plain, absolute path", file.Path).WithFix("correct it in spec.files")
		case strings.HasPrefix(file.Path+"/", host.StateDir+"/"), h.Tracked(file.Path) && !slices.Contains(UserFiles(h), file.Path):
			return fault.New("file %s is one that Boatyard itself writes", file.Path).WithFix("give it another path in spec.files")
		}
		paths = append(paths, file.Path)
	}
	if err := h.KeepOnly(filesNote, paths); err != nil {
		return err
	}
	for _, file := range r.Machine.Files {
		changed, err := h.WriteFile(file.Path, file.Content, file.Mode.Perm())
		if err != nil {
			return err
		}
		if changed {
			h.Logf("wrote %s", file.Path)
		}
	}
	return h.Relabel(ctx, paths...)
}

// VolumeFolder makes the folder for a static pod's volume, unless something is at that path.
func VolumeFolder(ctx context.Context, h *host.Host, folder string) error {
	if h.Exists(folder) {
		return nil
	}
	if err := h.MkdirAll(folder, 0o700); err != nil || !confinesPods(h) {
		return err
	}
	return label{folder: folder, kind: "container_file_t"}.apply(ctx, h)
}
