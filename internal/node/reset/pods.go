//go:build linux

package reset

import (
	"context"
	"errors"
	"fmt"
	"path"

	"golang.org/x/sync/errgroup"

	"boatyard.io/boatyard/internal/node/host"
	"boatyard.io/boatyard/internal/node/protocol"
	"boatyard.io/boatyard/internal/node/system"
)

// Pods stops the kubelet, removes every pod from containerd and unmounts the pods' volumes.
// containerd keeps running and keeps its images, so that kubeadm can start over.
func Pods(ctx context.Context, h *host.Host) error {
	if err := StopKubelet(ctx, h); err != nil {
		return err
	}
	if hasUnit(h, containerdUnit) {
		// Pods outlive containerd, and only it can remove them from its records.
		if err := h.Run(ctx, "systemctl", "start", containerdUnit); err != nil {
			return h.WithJournal(ctx, containerdUnit, err)
		}
	}
	if h.Exists(host.RuntimeSocket) {
		if err := removeSandboxes(ctx, h); err != nil {
			return h.WithJournal(ctx, containerdUnit, fmt.Errorf("removing the pods: %w", err))
		}
	}
	return unmountBelow(h, []string{resolved(h, system.DataDirs(h, &protocol.Request{}).Kubelet) + "/"})
}

// StopKubelet stops the kubelet of a host that has one. Its pods run on.
func StopKubelet(ctx context.Context, h *host.Host) error {
	if !hasUnit(h, kubeletUnit) {
		return nil
	}
	return h.Run(ctx, "systemctl", "stop", kubeletUnit)
}

func hasUnit(h *host.Host, unit string) bool {
	// The units of an adopted host may be a package's, which are elsewhere.
	return h.Adopted() || h.Exists(path.Join(host.UnitDir, unit))
}

// removeSandboxes tries until none is left: one that the kubelet had just asked for may
// appear late, or refuse to go while its container starts.
func removeSandboxes(ctx context.Context, h *host.Host) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	runtime := dialCRI(h.Path(host.RuntimeSocket))
	defer runtime.client.CloseIdleConnections()
	var lastErr error
	for {
		ids, err := runtime.sandboxes(ctx)
		if err == nil && len(ids) == 0 {
			return nil
		}
		var removals errgroup.Group
		removals.SetLimit(8)
		for _, id := range ids {
			removals.Go(func() error { return runtime.removeSandbox(ctx, id) })
		}
		if err = errors.Join(err, removals.Wait()); err != nil && (ctx.Err() == nil || lastErr == nil) {
			lastErr = err
		}
		if err := pause(ctx); err != nil {
			if lastErr != nil {
				return lastErr
			}
			return err
		}
	}
}
