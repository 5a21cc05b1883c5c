package host

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"

	"boatyard.io/boatyard/api/v1beta1"
	"boatyard.io/boatyard/internal/fault"
)

const (
	stateFile    = StateDir + "/state.json"
	stateVersion = 1
)

// State is the marker of who owns a host, and the ledger of what was added to it.
// An entry is saved before the change that it describes, so a crash can leave an
// entry without a change, but never a change without an entry.
type State struct {
	Version      int                   `json:"version"`
	Installation *v1beta1.Installation `json:"installation,omitempty"`
	// Added are the files and folders that did not exist before.
	Added []string `json:"added,omitempty"`
	// Replaced are the files whose originals are kept for a reset.
	Replaced []string `json:"replaced,omitempty"`
	// Undo holds the commands that take back other changes, such as a firewall rule.
	Undo [][]string `json:"undo,omitempty"`
	// Notes are what a step wants to know when it runs again.
	Notes map[string]string `json:"notes,omitempty"`
}

func (h *Host) load() error {
	h.State = State{Version: stateVersion}
	data, err := os.ReadFile(h.Path(stateFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, &h.State); err != nil {
		return fault.New("%s is damaged: %w", stateFile, err).WithFix("restore it from a backup, or reinstall the host")
	}
	if h.State.Version != stateVersion {
		return fault.New("%s has format %d, and this Boatyard reads format %d", stateFile, h.State.Version, stateVersion).
			WithFix("use the release of Boatyard that last managed this host, or a newer one")
	}
	return nil
}

// Save writes the record.
func (h *Host) Save() error {
	h.stateMu.Lock()
	defer h.stateMu.Unlock()
	return h.save()
}

func (h *Host) save() error {
	data, err := json.MarshalIndent(h.State, "", "  ")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(h.Path(StateDir), 0o700); err != nil {
		return ExplainFullDisk(StateDir, err)
	}
	return replace(h.Path(stateFile), 0o600, nil, writeBytes(data))
}

// Forget removes StateDir, and the record last: until then the host is still its owner's.
func (h *Host) Forget() error {
	h.stateMu.Lock()
	defer h.stateMu.Unlock()
	entries, err := os.ReadDir(h.Path(StateDir))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, entry := range entries {
		if path := StateDir + "/" + entry.Name(); path != stateFile {
			if err := os.RemoveAll(h.Path(path)); err != nil {
				return err
			}
		}
	}
	h.State = State{Version: stateVersion}
	return errors.Join(removeIfEmpty(h.Path(stateFile)), removeIfEmpty(h.Path(StateDir)))
}

// Note saves a value for a later run. An empty one removes the key.
func (h *Host) Note(key, value string) error {
	h.stateMu.Lock()
	defer h.stateMu.Unlock()
	if h.State.Notes[key] == value {
		return nil
	}
	if h.State.Notes == nil {
		h.State.Notes = map[string]string{}
	}
	h.State.Notes[key] = value
	if value == "" {
		delete(h.State.Notes, key)
	}
	return h.save()
}

// Noted gives what Note saved.
func (h *Host) Noted(key string) string {
	h.stateMu.Lock()
	defer h.stateMu.Unlock()
	return h.State.Notes[key]
}

// NoteSet is Note for a set of paths or names, none of which holds a NUL.
func (h *Host) NoteSet(key string, values []string) error {
	return h.Note(key, strings.Join(slices.Compact(slices.Sorted(slices.Values(values))), "\x00"))
}

// NotedSet gives what NoteSet saved.
func (h *Host) NotedSet(key string) []string {
	return strings.FieldsFunc(h.Noted(key), func(r rune) bool { return r == 0 })
}
