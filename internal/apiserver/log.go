package apiserver

import (
	"context"
	"io"
	"log/slog"
	"slices"
	"strings"

	"github.com/go-logr/logr"
	"google.golang.org/grpc/grpclog"
	"k8s.io/klog/v2"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"
)

// The libraries' loggers are globals that may only be set before anything runs.
func init() {
	// Kubernetes narrates every start at the level of info, and so would fill the log.
	klog.SetSlogLogger(slog.New(defaultHandler{demote: true}))
	grpclog.SetLoggerV2(grpclog.NewLoggerV2(io.Discard, io.Discard, slog.NewLogLogger(defaultHandler{}, slog.LevelError).Writer()))
}

// routeLogs gives controller-runtime a logger, unless the program already has.
// Without one it prints a stack trace to stderr.
func routeLogs() { ctrllog.SetLogger(logr.FromSlogHandler(defaultHandler{})) }

// defaultHandler writes to whichever logger is slog's default at the time.
type defaultHandler struct {
	// demote turns what is routine into debug.
	demote bool
	scopes []func(slog.Handler) slog.Handler
}

func (h defaultHandler) level(level slog.Level) slog.Level {
	if h.demote && level < slog.LevelWarn {
		return level + slog.LevelDebug
	}
	return level
}

func (h defaultHandler) Enabled(ctx context.Context, level slog.Level) bool {
	return slog.Default().Enabled(ctx, h.level(level))
}

func (h defaultHandler) Handle(ctx context.Context, record slog.Record) error {
	record.Level = h.level(record.Level)
	// A request that its client gave up, as all do at the end of a command, is no error of the server's.
	if h.demote && strings.HasSuffix(strings.TrimSpace(record.Message), context.Canceled.Error()) {
		record.Level = slog.LevelDebug
	}
	target := slog.Default().Handler()
	if !target.Enabled(ctx, record.Level) {
		return nil
	}
	for _, scope := range h.scopes {
		target = scope(target)
	}
	return target.Handle(ctx, record)
}

func (h defaultHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return h.with(func(target slog.Handler) slog.Handler { return target.WithAttrs(attrs) })
}

func (h defaultHandler) WithGroup(name string) slog.Handler {
	return h.with(func(target slog.Handler) slog.Handler { return target.WithGroup(name) })
}

func (h defaultHandler) with(scope func(slog.Handler) slog.Handler) slog.Handler {
	h.scopes = append(slices.Clip(h.scopes), scope)
	return h
}
