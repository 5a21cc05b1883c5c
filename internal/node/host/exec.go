package host

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// searchPath replaces the caller's PATH: sudo's secure_path often lacks /usr/local/bin.
const searchPath = BinDir + ":/usr/local/sbin:/usr/sbin:/usr/bin:/sbin:/bin"

// Command is a program with its arguments. No shell sees them.
type Command struct {
	Args []string
	// Env is added to a bare environment, which holds none of the login's proxy settings.
	Env   []string
	Stdin io.Reader
	// Secrets are blanked in the output that RunCommand shows.
	Secrets []string
}

// Executor runs a command, sending its standard output and error to the two writers.
type Executor func(ctx context.Context, command Command, stdout, stderr io.Writer) error

// Execute is the Executor of a real machine.
func Execute(ctx context.Context, command Command, stdout, stderr io.Writer) error {
	program, found := lookPath("", command.Args[0])
	if !found {
		return fmt.Errorf("%s is not installed: %w", command.Args[0], exec.ErrNotFound)
	}
	cmd := exec.CommandContext(ctx, program, command.Args[1:]...)
	cmd.Env = append([]string{"PATH=" + searchPath, "LC_ALL=C", "HOME=/root"}, command.Env...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = command.Stdin, stdout, stderr
	// A session of its own keeps the hang-up of a lost SSH terminal from the command.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.WaitDelay = 5 * time.Second
	return cmd.Run()
}

func lookPath(root, name string) (string, bool) {
	if filepath.IsAbs(name) {
		return name, true
	}
	for _, dir := range filepath.SplitList(searchPath) {
		if info, err := os.Stat(filepath.Join(root, dir, name)); err == nil && info.Mode().IsRegular() {
			return filepath.Join(dir, name), true
		}
	}
	return "", false
}

// Has reports whether a program is installed.
func (h *Host) Has(program string) bool {
	_, found := lookPath(h.Root, program)
	return found
}

// Which gives the path of a program, or nothing if it is not installed.
func (h *Host) Which(program string) string {
	path, _ := lookPath(h.Root, program)
	return path
}

// Run runs a program and shows its output. The error holds its last lines.
func (h *Host) Run(ctx context.Context, args ...string) error {
	return h.RunCommand(ctx, Command{Args: args})
}

// RunCommand is Run with an environment or input.
func (h *Host) RunCommand(ctx context.Context, command Command) error {
	lines := &lineWriter{emit: h.show, secrets: command.Secrets}
	err := h.Exec(ctx, command, lines, lines)
	lines.flush()
	if err != nil {
		return commandError(command.Args, err, strings.Join(lines.last, "; "))
	}
	return nil
}

// Query runs a program and returns its trimmed standard output, even if it fails.
func (h *Host) Query(ctx context.Context, args ...string) (string, error) {
	var stdout, stderr bytes.Buffer
	err := h.Exec(ctx, Command{Args: args}, &stdout, &stderr)
	if err != nil {
		err = commandError(args, err, strings.TrimSpace(stderr.String()))
	}
	return strings.TrimSpace(stdout.String()), err
}

func commandError(args []string, err error, output string) error {
	name := strings.Join(args[:min(len(args), 2)], " ")
	if output == "" {
		return fmt.Errorf("%s failed: %w", name, err)
	}
	return fmt.Errorf("%s failed (%w): %s", name, err, output)
}

// lineWriter passes on whole lines and remembers the last few.
type lineWriter struct {
	emit    func(string)
	secrets []string
	partial []byte
	last    []string
}

func (w *lineWriter) Write(data []byte) (int, error) {
	const longestLine = 4096
	for _, b := range data {
		if b != '\n' && b != '\r' {
			w.partial = append(w.partial, b)
		}
		if b == '\n' || b == '\r' || len(w.partial) == longestLine {
			w.flush()
		}
	}
	return len(data), nil
}

func (w *lineWriter) flush() {
	line := strings.TrimSpace(string(w.partial))
	w.partial = w.partial[:0]
	if line == "" {
		return
	}
	for _, secret := range w.secrets {
		line = strings.ReplaceAll(line, secret, "***")
	}
	w.emit(line)
	w.last = append(w.last[max(0, len(w.last)-3):], line)
}
