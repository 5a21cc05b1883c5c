package cache

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
)

func emptyCache(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
}

func TestAnEntryIsBuiltOnce(t *testing.T) {
	emptyCache(t)
	var builds atomic.Int32
	entry := Entry{Name: "part", Build: func(_ context.Context, dir string) error {
		builds.Add(1)
		return os.WriteFile(filepath.Join(dir, "result"), nil, 0o600)
	}}
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			if dir, err := entry.Get(t.Context()); err != nil || !exists(filepath.Join(dir, "result")) {
				t.Errorf("got %q, %v; want a folder with the result", dir, err)
			}
		})
	}
	group.Wait()
	if n := builds.Load(); n != 1 {
		t.Errorf("built %d times", n)
	}
}

func TestAFailedBuildLeavesNothing(t *testing.T) {
	emptyCache(t)
	failure := errors.New("no network")
	entry := Entry{Name: "part", Build: func(_ context.Context, dir string) error {
		return errors.Join(os.WriteFile(filepath.Join(dir, "half"), nil, 0o600), failure)
	}}
	if _, err := entry.Get(t.Context()); !errors.Is(err, failure) {
		t.Fatalf("got %v, want %v", err, failure)
	}
	entry.Build = func(context.Context, string) error { return nil }
	if dir, err := entry.Get(t.Context()); err != nil || exists(filepath.Join(dir, "half")) {
		t.Errorf("got %q, %v; want an empty folder", dir, err)
	}
}

func TestKeyTellsRecipesApart(t *testing.T) {
	if key := (Entry{Recipe: []string{"a", "b"}}).Key(); key == (Entry{Recipe: []string{"a b"}}).Key() {
		t.Errorf("two recipes have the key %s", key)
	}
}
