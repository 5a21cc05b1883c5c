//go:build lab

package scale

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/go-logr/logr"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"boatyard.io/boatyard/internal/cli"
)

// TestMain is boatyard itself when it is started under that name.
func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) == "boatyard" {
		os.Exit(boatyard())
	}
	ctrllog.SetLogger(logr.Discard())
	os.Exit(m.Run())
}

func boatyard() int {
	if prefix := os.Getenv(profilesVariable); prefix != "" {
		defer profile(prefix)()
	}
	return cli.Main()
}

// process is a run of boatyard.
type process struct {
	yard *yard
	cmd  *exec.Cmd
	// output and peakKiB may be read once done is closed.
	output  bytes.Buffer
	peakKiB int
	done    chan struct{}
}

// start runs boatyard, until the end of the test at the latest.
func (y *yard) start(args ...string) *process {
	p := &process{yard: y, done: make(chan struct{}), cmd: exec.Command(filepath.Join(y.dir, "boatyard"), args...)}
	p.cmd.Env = []string{"HOME=" + y.dir, "BOATYARD_DATA_DIR=" + y.data.Path()}
	if y.started++; os.Getenv(profilesVariable) != "" {
		name := fmt.Sprintf("%s-%d", strings.ReplaceAll(y.Name(), "/", "-"), y.started)
		p.cmd.Env = append(p.cmd.Env, profilesVariable+"="+filepath.Join(os.Getenv(profilesVariable), name))
	}
	p.cmd.Stdout, p.cmd.Stderr = &p.output, &p.output
	y.must(p.cmd.Start())
	exited := make(chan error)
	go func() { exited <- p.cmd.Wait() }()
	go func() {
		defer close(p.done)
		// The mark that comes with the exit status starts from the size of the process that forked.
		for {
			_, rest, _ := strings.Cut(p.proc("status"), "VmHWM:")
			_, _ = fmt.Sscan(rest, &p.peakKiB) // A process that has ended has none.
			select {
			case <-exited:
				return
			case <-time.After(100 * time.Millisecond):
			}
		}
	}()
	y.Cleanup(func() {
		_ = p.cmd.Process.Kill()
		if <-p.done; y.Failed() {
			logged, _ := os.ReadFile(y.data.LogFile())
			y.Logf("%v:\n%s\n%s", args, tail(p.output.Bytes()), tail(logged))
		}
	})
	return p
}

func tail(text []byte) []byte { return text[max(0, len(text)-3000):] }

func (p *process) proc(file string) string {
	content, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", p.cmd.Process.Pid, file))
	return string(content)
}

// cpu gives the seconds that it has used so far, in user and in kernel mode.
func (p *process) cpu() float64 {
	select {
	case <-p.done:
		return (p.cmd.ProcessState.UserTime() + p.cmd.ProcessState.SystemTime()).Seconds()
	default:
	}
	// The fields are counted from after the name, and in hundredths of a second.
	const userField = 11
	_, stat, _ := strings.Cut(p.proc("stat"), ") ")
	var user, system float64
	_, err := fmt.Sscan(strings.Join(strings.Fields(stat)[userField:], " "), &user, &system)
	p.yard.must(err)
	return (user + system) / 100
}

// wait requires that it ends well, and gives the most memory that it had resident.
func (p *process) wait() (peakMiB float64) {
	p.yard.Helper()
	if receive(p.yard, p.done, "the end of boatyard"); !p.cmd.ProcessState.Success() || p.peakKiB == 0 {
		p.yard.Fatalf("%v: %v, with a peak of %d KiB", p.cmd.Args[1:], p.cmd.ProcessState, p.peakKiB)
	}
	return float64(p.peakKiB) / 1024
}

func (p *process) stop() (peakMiB float64) {
	p.yard.Helper()
	p.yard.must(p.cmd.Process.Signal(syscall.SIGTERM))
	return p.wait()
}
