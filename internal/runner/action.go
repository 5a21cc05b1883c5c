package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"boatyard.io/boatyard/api/v1beta1"
	"boatyard.io/boatyard/internal/fault"
	"boatyard.io/boatyard/internal/journal"
	"boatyard.io/boatyard/internal/node/protocol"
	"boatyard.io/boatyard/internal/plan"
	"boatyard.io/boatyard/internal/workload"
)

const (
	// tokenLife covers a run that is killed, and so does not revoke its token.
	tokenLife = 2 * time.Hour
	// apiPatience is how long an action waits for any control plane to answer.
	apiPatience = time.Minute
)

// action does one of the manager's own steps, and logs it.
func (r *run) action(ctx context.Context, stage plan.StageName, action plan.Action) error {
	log := func(kind journal.Kind, text string) {
		r.log.Add(journal.Entry{Kind: kind, Stage: string(stage), Host: action.Node, Step: string(action.Name), Text: text})
	}
	log(journal.Started, "")
	err := r.act(ctx, action, func(line string) { log(journal.Output, line) })
	switch {
	case err == nil:
		log(journal.Succeeded, "")
	case ctx.Err() != nil:
		log(journal.Interrupted, "")
	case errors.Is(err, errReported):
		log(journal.Failed, "")
	default:
		log(journal.Failed, err.Error())
		r.report(nodeProblems(err, action.Node)...)
	}
	return err
}

func (r *run) act(ctx context.Context, action plan.Action, log func(string)) error {
	if action.Name == plan.Judge {
		return r.judge(ctx)
	}
	api, err := r.connect(ctx, apiPatience)
	if err != nil {
		return err
	}
	cluster, machines := r.wish.Cluster, r.wish.Machines
	switch action.Name {
	case plan.ClearRecord:
		return api.SetRevision(ctx, "")
	case plan.IssueToken:
		return api.IssueToken(ctx, r.token, tokenLife)
	case plan.Addons:
		return api.EnsureAddons(ctx, cluster, log)
	case plan.WaitControllers:
		return api.WaitControllers(ctx)
	case plan.Drain:
		return api.Drain(ctx, action.Node, log)
	case plan.DeleteNode:
		return api.DeleteNode(ctx, action.Node)
	case plan.LabelNodes:
		return api.SyncNodes(ctx, machines, log)
	case plan.RevokeTokens:
		return api.RevokeTokens(ctx)
	case plan.WaitNodes:
		return api.WaitNodes(ctx, cluster, machines, log)
	case plan.ProbeNetwork:
		return api.ProbeNetwork(ctx, cluster, r.newestFirst(), log)
	case plan.Record:
		return api.SetRevision(ctx, r.plan.Revision)
	}
	return fmt.Errorf("there is no action %q", action.Name)
}

// newestFirst has the network test start from a node that joined in this run.
func (r *run) newestFirst() []protocol.Machine {
	var fresh, old []protocol.Machine
	for _, machine := range slices.Backward(r.wish.Machines) {
		if plan.Joined(r.facts[machine.Name].Installation) {
			old = append(old, machine)
		} else {
			fresh = append(fresh, machine)
		}
	}
	return append(fresh, old...)
}

func nodeProblems(err error, node string) []v1beta1.Problem {
	var problems []v1beta1.Problem
	for _, err := range fault.Split(err) {
		problem := fault.Problem(err)
		problem.Host = node
		if onNode, ok := errors.AsType[*workload.NodeError](err); ok {
			problem = fault.Problem(onNode.Err)
			problem.Host = onNode.Node
		}
		problems = append(problems, problem)
	}
	return problems
}
