package kubeadm

import (
	"context"
	"slices"

	"boatyard.io/boatyard/internal/node/host"
)

func run(ctx context.Context, h *host.Host, args ...string) error {
	return h.Run(ctx, append([]string{"kubeadm"}, args...)...)
}

func initPhase(ctx context.Context, h *host.Host, phase ...string) error {
	return run(ctx, h, slices.Concat([]string{"init", "phase"}, phase, []string{"--config", configFile})...)
}
