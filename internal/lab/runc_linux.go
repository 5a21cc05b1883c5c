package lab

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"boatyard.io/boatyard/internal/lab/tool"
)

// container is what runc knows about a host.
type container struct {
	PID    int    `json:"pid"`
	Status string `json:"status"`
}

func (h *Host) runc(ctx context.Context, args ...string) *exec.Cmd {
	return tool.Command(ctx, "runc", append([]string{"--root", h.dir.containers()}, args...)...)
}

// container has no status when the host has none.
func (h *Host) container(ctx context.Context) (container, error) {
	var c container
	if _, err := os.Stat(filepath.Join(h.dir.containers(), h.Name, "state.json")); errors.Is(err, fs.ErrNotExist) {
		return c, nil
	}
	out, err := tool.Run(h.runc(ctx, "state", h.Name))
	if err != nil {
		return c, err
	}
	return c, json.Unmarshal([]byte(out), &c)
}

func (h *Host) running(ctx context.Context) (bool, error) {
	c, err := h.container(ctx)
	return c.Status == "running", err
}

// createContainer makes the host's namespaces. Its process 1 waits to be started.
func (h *Host) createContainer(ctx context.Context) (container, error) {
	spec, err := json.Marshal(h.containerSpec())
	if err != nil {
		return container{}, err
	}
	if err := os.WriteFile(h.path("config.json"), spec, 0o600); err != nil {
		return container{}, err
	}
	// Process 1 inherits runc's output, and would hold a pipe open for good.
	console, err := os.Create(h.path(consoleLog))
	if err != nil {
		return container{}, err
	}
	defer console.Close()
	cmd := h.runc(ctx, "create", "--bundle", h.path("."), h.Name)
	cmd.Stdout, cmd.Stderr = console, console
	if err := cmd.Run(); err != nil {
		return container{}, fmt.Errorf("runc create: %w\n%s", err, h.console())
	}
	return h.container(ctx)
}

func (h *Host) console() string {
	text, err := os.ReadFile(h.path(consoleLog))
	if err != nil {
		return err.Error()
	}
	return tool.Tail(string(text))
}

// deleteContainer kills every process of the host. It is no error if there are none.
func (h *Host) deleteContainer(ctx context.Context) error {
	_, deleteErr := tool.Run(h.runc(ctx, "delete", "--force", h.Name))
	// runc misses the cgroups of a start that was killed, and gives up on those that are
	// slow to empty. Once they are gone, so is every process.
	if err := removeCgroups(ctx, cgroupPrefix+h.Name); err != nil {
		return errors.Join(deleteErr, err)
	}
	return os.RemoveAll(filepath.Join(h.dir.containers(), h.Name))
}

// removeCgroups removes each cgroup of this name and all below it. It has to search,
// because a host's cgroups are below those of whichever process started it.
func removeCgroups(ctx context.Context, name string) error {
	var found []string
	err := filepath.WalkDir("/sys/fs/cgroup", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && strings.Contains(path+"/", "/"+name+"/") {
			found = append(found, path)
		}
		return ignoreMissing(err)
	})
	if err != nil {
		return err
	}
	for _, path := range slices.Backward(found) {
		err := poll(ctx, 10*time.Second, func() error { return ignoreMissing(unix.Rmdir(path)) })
		if err != nil {
			return fmt.Errorf("removing cgroup %s: %w", path, err)
		}
	}
	return nil
}

func ignoreMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
