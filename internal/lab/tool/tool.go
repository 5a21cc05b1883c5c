package tool

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"boatyard.io/boatyard/internal/fault"
)

// reportedLines is how much of a failed program's output an error carries.
const reportedLines = 20

// Require fails unless every program is on the PATH. Each must come in a Debian
// package of its own name.
func Require(programs ...string) error {
	var missing []string
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			missing = append(missing, program)
		}
	}
	if len(missing) == 0 {
		return nil
	}
	return fault.New("the lab needs programs that are not installed: %s", strings.Join(missing, ", ")).
		WithFix("run: sudo apt-get install %s", strings.Join(missing, " "))
}

// Command is like exec.CommandContext, but a cancelled program gets time to undo
// its mounts and remove its temporary files.
func Command(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = 30 * time.Second
	return cmd
}

// Run returns what cmd wrote to its standard output. An error ends with the last
// lines of its standard error.
func Run(cmd *exec.Cmd) (string, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", strings.Join(cmd.Args, " "), err, Tail(stderr.String()))
	}
	return string(out), nil
}

// Tail is the end of a program's output, where it says why it failed.
func Tail(output string) string {
	lines := strings.Split(strings.TrimSpace(output), "\n")
	return strings.Join(lines[max(0, len(lines)-reportedLines):], "\n")
}
