package balancer

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/google/renameio/v2"
)

const (
	memoryVersion = 1
	// forgetAfter is how long the API must have left a server out. The API drops one
	// within seconds of its stop, so a cluster that shuts down ends up listing only its last.
	forgetAfter = 24 * time.Hour
)

// memory is the API servers that this node knows of.
type memory struct {
	path string
	log  *slog.Logger
	// seeds are the ones that were taken in, so that a restart does not bring back one
	// that has been forgotten since.
	seeds []netip.AddrPort
	// absence maps each server to how long the API has left it out. It starts from
	// zero with the process: time that a host spends powered off proves nothing.
	absence     map[netip.AddrPort]time.Duration
	lastListing time.Time
	// saved is what the file holds.
	saved record
}

// record is the format of the file.
type record struct {
	Version int              `json:"version"`
	Seeds   []netip.AddrPort `json:"seeds"`
	Servers []netip.AddrPort `json:"servers"`
}

// recall reads the file and adds the seeds that are new. A file that cannot be used
// is no reason to leave the node without a balancer.
func recall(path string, seeds []netip.AddrPort, log *slog.Logger) *memory {
	saved, err := readRecord(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		log.Warn("starting from the seeds alone", "file", path, "reason", err)
	}
	m := &memory{path: path, log: log, seeds: seeds, saved: saved, absence: map[netip.AddrPort]time.Duration{}}
	for _, server := range saved.Servers {
		m.absence[server] = 0
	}
	for _, seed := range seeds {
		if len(saved.Servers) == 0 || !slices.Contains(saved.Seeds, seed) {
			m.absence[seed] = 0
		}
	}
	return m
}

func readRecord(path string) (record, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return record{}, err
	}
	var saved record
	if err := json.Unmarshal(data, &saved); err != nil {
		return record{}, err
	}
	if saved.Version != memoryVersion {
		return record{}, fmt.Errorf("it has format %d, and this Boatyard reads format %d", saved.Version, memoryVersion)
	}
	return saved, nil
}

func (m *memory) addresses() []netip.AddrPort {
	return slices.SortedFunc(maps.Keys(m.absence), netip.AddrPort.Compare)
}

// observe takes the servers that the API lists at a moment.
func (m *memory) observe(listed []netip.AddrPort, now time.Time) {
	if len(listed) == 0 {
		return
	}
	// A working API repeats its list with each new watch. A longer gap was an outage,
	// which says nothing about any one server.
	elapsed := min(now.Sub(m.lastListing), watchLifetime)
	m.lastListing = now
	for server := range m.absence {
		if m.absence[server] += elapsed; m.absence[server] > forgetAfter {
			delete(m.absence, server)
		}
	}
	for _, server := range listed {
		m.absence[server] = 0
	}
}

// save writes the file if it is out of date. After a failure the next call tries again.
func (m *memory) save() {
	current := record{Version: memoryVersion, Seeds: m.seeds, Servers: m.addresses()}
	if slices.Equal(current.Seeds, m.saved.Seeds) && slices.Equal(current.Servers, m.saved.Servers) {
		return
	}
	data, err := json.Marshal(current)
	if err == nil {
		err = renameio.WriteFile(m.path, data, 0o600, renameio.WithTempDir(filepath.Dir(m.path)))
	}
	if err != nil {
		m.log.Error("cannot remember the API servers", "reason", err)
		return
	}
	m.saved = current
}
