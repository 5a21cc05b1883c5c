package store

import (
	"context"
	"log/slog"
	"slices"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
)

// newLogger sends etcd's log to slog's default logger. A fatal entry panics,
// because etcd's own exit would leave the user with no message at all.
func newLogger() *zap.Logger {
	return zap.New(slogCore{}, zap.WithFatalHook(zapcore.WriteThenPanic))
}

// routine lists what etcd logs as an error at every stop, and at a first start.
var routine = []string{"setting up serving from embedded etcd failed.", "failed to update storage version"}

type slogCore struct{ fields []zapcore.Field }

// slogLevel demotes all but errors: etcd warns about its configuration at every start.
func slogLevel(level zapcore.Level) slog.Level {
	switch {
	case level >= zapcore.ErrorLevel:
		return slog.LevelError
	case level >= zapcore.InfoLevel:
		return slog.LevelDebug
	default:
		return slog.LevelDebug - 4
	}
}

func (slogCore) Enabled(level zapcore.Level) bool {
	return slog.Default().Enabled(context.Background(), slogLevel(level))
}

func (c slogCore) With(fields []zapcore.Field) zapcore.Core {
	return slogCore{fields: slices.Concat(c.fields, fields)}
}

func (c slogCore) Check(entry zapcore.Entry, checked *zapcore.CheckedEntry) *zapcore.CheckedEntry {
	if slices.Contains(routine, entry.Message) {
		entry.Level = zapcore.InfoLevel
	}
	if !c.Enabled(entry.Level) {
		return checked
	}
	return checked.AddCore(entry, c)
}

func (c slogCore) Write(entry zapcore.Entry, fields []zapcore.Field) error {
	details := zapcore.NewMapObjectEncoder()
	for _, field := range slices.Concat(c.fields, fields) {
		field.AddTo(details)
	}
	slog.Log(context.Background(), slogLevel(entry.Level), entry.Message, "logger", "etcd", "details", details.Fields)
	return nil
}

func (slogCore) Sync() error { return nil }
