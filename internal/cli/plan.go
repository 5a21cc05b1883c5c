package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"boatyard.io/boatyard/api/v1beta1"
	"boatyard.io/boatyard/internal/apiserver"
	"boatyard.io/boatyard/internal/fault"
	"boatyard.io/boatyard/internal/fleet"
	"boatyard.io/boatyard/internal/manifest"
	"boatyard.io/boatyard/internal/pki"
	"boatyard.io/boatyard/internal/plan"
	"boatyard.io/boatyard/internal/wish"
)

// preview is the plan for one cluster.
type preview struct {
	Cluster   string `json:"cluster"`
	Namespace string `json:"namespace"`
	plan.Plan
}

func (a *app) planCommand() *cobra.Command {
	var files input
	command := &cobra.Command{
		Use:   "plan -f FILE",
		Short: "Show what apply would do",
		Long: `Show what apply would do.

It stores nothing and touches no host: it plans from what Boatyard last saw on each host,
and takes a host that it has never seen for blank. apply looks again before it acts.`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			set, err := a.read(files)
			if err != nil {
				return err
			}
			ctx := command.Context()
			return a.connect(ctx, apiserver.Options{}, func(s *session) error { return s.showPlans(ctx, set) })
		},
	}
	files.addFlag(command)
	return command
}

func (s *session) showPlans(ctx context.Context, set *manifest.Set) error {
	stored, err := s.checkAgainstStore(ctx, set)
	if err != nil {
		return err
	}
	previews, err := s.preview(ctx, set, stored)
	if err != nil {
		return err
	}
	if s.output.structured() {
		return encode(s.app, struct {
			Plans []preview `json:"plans"`
		}{previews})
	}
	for _, preview := range previews {
		preview.print(s.out)
	}
	if len(previews) == 0 {
		fmt.Fprintln(s.out, "no cluster to plan for: apply would only store the objects")
	}
	return nil
}

// preview plans for each Cluster of a set, as if the set were stored.
func (s *session) preview(ctx context.Context, set *manifest.Set, stored map[string]*wish.Snapshot) ([]preview, error) {
	previews := []preview{}
	after := map[string]*wish.Snapshot{}
	for namespace, snapshot := range stored {
		after[namespace] = set.Overlay(snapshot, namespace)
	}
	for _, wished := range set.Clusters {
		if old := stored[wished.Namespace].Cluster(wished.Name); old != nil && old.DeletionTimestamp != nil {
			return nil, beingDeleted(s.app, wished.Name)
		}
		if wished.Spec.Draft {
			continue
		}
		keys, err := pki.Load(ctx, s.api, client.ObjectKeyFromObject(wished))
		if err != nil && !errors.Is(err, pki.ErrMissing) {
			return nil, err
		}
		snapshot := after[wished.Namespace]
		cluster, err := fleet.Assemble(snapshot.Cluster(wished.Name), snapshot, keys)
		if err != nil {
			return nil, badInput{err}
		}
		for _, seat := range cluster.Seats {
			// The next cluster of the set cannot have these hosts too.
			seat.Host.Spec.Claim = &v1beta1.Claim{Reference: v1beta1.ClusterReference(wished.Name), Pool: seat.Pool}
		}
		next, refusals := cluster.Preview()
		if len(refusals) > 0 {
			return nil, badInput{errors.New(fault.Text(refusals))}
		}
		previews = append(previews, preview{Cluster: wished.Name, Namespace: wished.Namespace, Plan: next})
	}
	return previews, nil
}

func (p preview) print(out io.Writer) {
	if !p.Changes {
		fmt.Fprintf(out, "cluster %s: nothing to change; apply would only check and verify\n", p.Cluster)
		return
	}
	fmt.Fprintf(out, "cluster %s: apply would check every host, and then\n", p.Cluster)
	for i, stage := range p.Stages {
		fmt.Fprintf(out, "\n%2d. %s: %s\n", i+1, stage.Name, stage.Description)
		// Neighbours with the same steps share a line.
		var hosts []string
		for j, task := range stage.Tasks {
			hosts = append(hosts, task.Host)
			if j+1 == len(stage.Tasks) || stepNames(stage.Tasks[j+1]) != stepNames(task) {
				fmt.Fprintf(out, "    %s: %s\n", strings.Join(hosts, ", "), stepNames(task))
				hosts = nil
			}
		}
		var actions []string
		for _, action := range stage.Actions {
			actions = append(actions, strings.TrimSpace(string(action.Name)+" "+action.Node))
		}
		if len(actions) > 0 {
			fmt.Fprintf(out, "    the cluster's API: %s\n", strings.Join(actions, ", "))
		}
	}
}

func stepNames(task plan.Task) string {
	var names []string
	for _, step := range task.Steps {
		names = append(names, string(step.Name))
	}
	return strings.Join(names, ", ")
}
