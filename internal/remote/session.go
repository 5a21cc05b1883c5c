package remote

import (
	"bufio"
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"golang.org/x/crypto/ssh"

	"boatyard.io/boatyard/internal/fault"
)

// maxSessions stays under sshd's default MaxSessions of 10.
const maxSessions = 8

// process is a script that runs on the host.
type process struct {
	stdin          io.WriteCloser
	stdout, stderr *bufio.Reader
	wait           func() error
}

// spawn runs a script in a session that closes when ctx ends.
func (c *Conn) spawn(ctx context.Context, script string, onTerminal bool) (*process, error) {
	// A session on a terminal is the second of a pair.
	held := 0
	if onTerminal {
		held = 1
	}
	session, err := c.openSession(ctx, held)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = session.Close() })
	p, err := c.exec(session, script, onTerminal)
	if err != nil {
		<-c.sessions
		return nil, err
	}
	// sshd counts a session until its process ends, even after it is closed.
	go func() {
		_ = p.wait()
		<-c.sessions
	}()
	return p, nil
}

func (c *Conn) exec(session *ssh.Session, script string, onTerminal bool) (*process, error) {
	stdin, inErr := session.StdinPipe()
	stdout, outErr := session.StdoutPipe()
	stderr, errErr := session.StderrPipe()
	if err := errors.Join(inErr, outErr, errErr); err != nil {
		return nil, err
	}
	if onTerminal {
		if err := session.RequestPty("dumb", 24, 200, ssh.TerminalModes{ssh.ECHO: 0, ssh.OPOST: 0}); err != nil {
			return nil, fault.New("sudo needs a terminal, and sshd gives none").
				WithFix("set PermitTTY yes in its sshd_config, or add to its sudoers: Defaults:%s !requiretty", c.endpoint.user())
		}
	}
	switch err := session.Start(forLoginShell(script)); {
	case errors.Is(err, io.EOF):
		return nil, c.lost()
	case err != nil:
		return nil, fault.New("sshd does not start a command for user %s", c.endpoint.user()).
			WithFix("see why in its sshd's log: journalctl -u ssh -u sshd")
	}
	return &process{stdin: stdin, stdout: bufio.NewReader(stdout), stderr: bufio.NewReader(stderr), wait: sync.OnceValue(session.Wait)}, nil
}

// openSession takes a token from c.sessions and opens a session. A server with a
// lower limit than ours refuses; then it waits for another command to end. held is
// the number of sessions that will not end before the caller has this one.
func (c *Conn) openSession(ctx context.Context, held int) (*ssh.Session, error) {
	// sshd frees a session a moment after it reports the end.
	const retries, interval = 10, 50 * time.Millisecond
	for refusals := 0; ; {
		select {
		case c.sessions <- struct{}{}:
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
		session, err := c.client.NewSession()
		if err == nil {
			return session, nil
		}
		<-c.sessions
		if _, refused := errors.AsType[*ssh.OpenChannelError](err); !refused {
			return nil, c.lost()
		}
		if len(c.sessions) <= held {
			refusals++
		}
		if refusals == retries {
			return nil, fault.New("sshd opens no further session for user %s", c.endpoint.user()).
				WithFix("set MaxSessions to 2 or more in its sshd_config")
		}
		if !pause(ctx, interval) {
			return nil, context.Cause(ctx)
		}
	}
}
