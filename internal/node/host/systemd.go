package host

import (
	"context"
	"maps"
	"path/filepath"
	"slices"

	"boatyard.io/boatyard/internal/fault"
	"boatyard.io/boatyard/internal/node/protocol"
)

// Service is a systemd unit of Boatyard's, with the files that it reads.
type Service struct {
	// Name is the unit's, with its suffix.
	Name string
	Unit string
	// Files maps paths to content that only root may read.
	Files map[string][]byte
	// Revision stands for any other input, such as the program's version.
	Revision string
}

// InstallService writes a service's files and enables it, without starting it.
func (h *Host) InstallService(ctx context.Context, service Service) error {
	for _, path := range slices.Sorted(maps.Keys(service.Files)) {
		if _, err := h.WriteFile(path, service.Files[path], 0o600); err != nil {
			return err
		}
	}
	if _, err := h.WriteFile(filepath.Join(UnitDir, service.Name), []byte(service.Unit), 0o644); err != nil {
		return err
	}
	if err := h.Track(filepath.Join(UnitDir, "multi-user.target.wants", service.Name)); err != nil {
		return err
	}
	// Enabling reloads systemd too.
	return h.Run(ctx, "systemctl", "enable", "--quiet", service.Name)
}

// RunService makes a service run as described. It restarts one that last started
// with other input, which a look at the files could not tell after a crash.
func (h *Host) RunService(ctx context.Context, service Service) error {
	if err := h.InstallService(ctx, service); err != nil {
		return err
	}
	note, input := "started/"+service.Name, protocol.Digest(service)
	if h.Noted(note) == input && h.Active(ctx, service.Name) {
		return nil
	}
	if err := h.Run(ctx, "systemctl", "restart", service.Name); err != nil {
		return h.WithJournal(ctx, service.Name, err)
	}
	return h.Note(note, input)
}

// Active reports whether a unit runs.
func (h *Host) Active(ctx context.Context, unit string) bool {
	_, err := h.Query(ctx, "systemctl", "is-active", "--quiet", unit)
	return err == nil
}

// WithJournal shows the end of a unit's journal, and returns err with where to read more.
func (h *Host) WithJournal(ctx context.Context, unit string, err error) error {
	if journalErr := h.Run(ctx, "journalctl", "--unit", unit, "--lines", "15", "--no-pager", "--output", "cat"); journalErr != nil {
		h.Logf("%v", journalErr)
	}
	return fault.New("%w", err).WithFix("the log has the end of its journal; for more, run on the host: journalctl -u %s", unit)
}
