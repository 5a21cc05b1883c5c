package ssh

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"

	"boatyard.io/boatyard/internal/driver"
	"boatyard.io/boatyard/internal/fault"
	"boatyard.io/boatyard/internal/node/protocol"
	"boatyard.io/boatyard/internal/plan"
	"boatyard.io/boatyard/internal/remote"
)

// Run does a job's steps. A failed step has its Started event and no other: the error
// tells the rest. When ctx ends, a connect or an upload stops at once, while steps that
// boatyard-node has been given run to their end.
func (d *Driver) Run(ctx context.Context, job driver.Job, emit func(protocol.Event)) error {
	own := map[protocol.StepName]func() error{
		plan.Connect: func() error { _, _, err := d.reach(ctx, job.Host); return err },
		plan.Upload:  func() error { return d.upload(ctx, job, emit) },
	}
	request := job.Request
	for len(request.Steps) > 0 && own[request.Steps[0].Name] != nil {
		step := request.Steps[0].Name
		emit(protocol.Event{Kind: protocol.Started, Step: step})
		if err := own[step](); err != nil {
			return err
		}
		emit(protocol.Event{Kind: protocol.Succeeded, Step: step})
		request.Steps = request.Steps[1:]
	}
	if len(request.Steps) == 0 || ctx.Err() != nil {
		return ctx.Err()
	}
	conn, program, err := d.reach(ctx, job.Host)
	if err != nil {
		return err
	}
	if driver.Changes(request.Steps) {
		ctx = context.WithoutCancel(ctx)
	}
	return call(ctx, conn, program, request, emit)
}

func call(ctx context.Context, conn *remote.Conn, program string, request protocol.Request, emit func(protocol.Event)) error {
	input, err := json.Marshal(request)
	if err != nil {
		return err
	}
	frames, output := io.Pipe()
	exit := make(chan error, 1)
	go func() {
		exit <- conn.Run(ctx, []string{program, "run"}, bytes.NewReader(input), output)
		_ = output.Close()
	}()

	var (
		failure error
		current = request.Steps[0].Name
		left    = len(request.Steps)
	)
	readErr := protocol.ReadEvents(frames, func(event protocol.Event) {
		current = event.Step
		switch {
		case event.Kind == protocol.Failed && event.Problem != nil:
			failure = fault.New("%s", event.Problem.Cause).WithFix("%s", event.Problem.Fix)
			return
		case event.Kind == protocol.Succeeded:
			left--
		}
		if event.Facts != nil {
			// The host stamps an event as it writes it, so a slow login does not count as skew.
			event.Facts.ClockOffset = time.Until(event.Time)
		}
		emit(event)
	}, func(line string) {
		emit(protocol.Event{Kind: protocol.Output, Step: current, Text: line})
	})
	_ = frames.Close()

	switch runErr := <-exit; {
	case failure != nil:
		return failure
	case readErr != nil:
		return readErr
	case runErr == nil && left > 0:
		return errors.New("boatyard-node ended before its steps were done")
	default:
		return runErr
	}
}

func (d *Driver) upload(ctx context.Context, job driver.Job, emit func(protocol.Event)) error {
	select {
	case d.uploads <- struct{}{}:
		defer func() { <-d.uploads }()
	case <-ctx.Done():
		return ctx.Err()
	}
	conn, program, err := d.reach(ctx, job.Host)
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	// A few streams at once hide the round trips between them.
	group.SetLimit(3)
	for _, artifact := range job.Uploads {
		group.Go(func() error {
			blob, err := job.Open(artifact)
			if err != nil {
				return err
			}
			defer blob.Close()
			receive := []string{program, "receive", artifact.SHA256, strconv.FormatInt(artifact.Size, 10)}
			if err := conn.Run(ctx, receive, blob, io.Discard); err != nil {
				return uploadError(artifact, err)
			}
			emit(protocol.Event{Kind: protocol.Output, Step: plan.Upload, Text: fmt.Sprintf("sent %s (%.1f MiB)", artifact.Name, float64(artifact.Size)/(1<<20))})
			return nil
		})
	}
	return group.Wait()
}

func uploadError(artifact protocol.Artifact, err error) error {
	var exit *remote.ExitError
	if errors.As(err, &exit) {
		return fault.New("it could not store %s: %s", artifact.Name, exit.Stderr).WithFix("make room in /var/lib/boatyard on the host")
	}
	return fmt.Errorf("sending %s: %w", artifact.Name, err)
}
