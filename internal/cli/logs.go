package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"boatyard.io/boatyard/api/v1beta1"
	"boatyard.io/boatyard/internal/cli/progress"
	"boatyard.io/boatyard/internal/fault"
	"boatyard.io/boatyard/internal/journal"
	"boatyard.io/boatyard/internal/validate"
)

func (a *app) logsCommand() *cobra.Command {
	var (
		follow bool
		host   string
	)
	command := &cobra.Command{
		Use:               "logs CLUSTER|OPERATION",
		Short:             "Print the log of an operation, or of a cluster's latest",
		Long:              "Print the log of an operation, or of a cluster's latest.\n\nWith -o json it prints one object a line.",
		Example:           "  boatyard logs shop --follow\n  boatyard logs shop-3 --host n2",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.complete(operationKind),
		RunE: a.connected(func(ctx context.Context, s *session, args []string) error {
			operation, err := s.findOperation(ctx, args[0])
			if err != nil {
				return err
			}
			return s.printLog(ctx, operation, host, follow)
		}),
	}
	command.Flags().BoolVarP(&follow, "follow", "f", false, "go on printing until the operation ends")
	command.Flags().StringVar(&host, "host", "", "print only this host's lines")
	return command
}

func (s *session) printLog(ctx context.Context, operation *v1beta1.Operation, host string, follow bool) error {
	var (
		log      = journal.NewReader(s.api, operation)
		table    journal.Table
		writeErr error
	)
	show := func(entry journal.Entry) {
		line := progress.Line(entry, &table)
		table.Add(entry)
		switch {
		case writeErr != nil || host != "" && entry.Host != host:
		case s.output == formatJSON:
			writeErr = json.NewEncoder(s.out).Encode(entry)
		case s.output == formatYAML:
			writeErr = encode(s.app, []journal.Entry{entry})
		default:
			_, writeErr = fmt.Fprintln(s.out, entry.Time.Local().Format("15:04:05.000"), line)
		}
	}
	return s.poll(ctx, func(ctx context.Context, interrupted bool) (bool, error) {
		// The status is read first: a run's log is whole by the time that it is finished.
		var now v1beta1.Operation
		if err := s.api.Get(ctx, client.ObjectKeyFromObject(operation), &now); err != nil {
			return true, client.IgnoreNotFound(err)
		}
		err := log.Read(ctx, show)
		return !follow || interrupted || now.Status.Finished, errors.Join(err, writeErr)
	})
}

func (s *session) stepsOf(ctx context.Context, operation *v1beta1.Operation) (*journal.Table, error) {
	table := &journal.Table{}
	return table, journal.NewReader(s.api, operation).Read(ctx, table.Add)
}

// findOperation gives the latest Operation of the cluster with this name, or else the one with
// this name. Among a cluster's, one that is running goes before any that is queued or over.
func (s *session) findOperation(ctx context.Context, name string) (*v1beta1.Operation, error) {
	var list v1beta1.OperationList
	if err := s.api.List(ctx, &list, client.InNamespace(s.namespace)); err != nil {
		return nil, err
	}
	slices.SortFunc(list.Items, func(a, b v1beta1.Operation) int { return v1beta1.CompareOperations(&b, &a) })
	owned := func(o v1beta1.Operation) bool { return o.Spec.Owner != nil && o.Spec.Owner.Name == name }
	i := slices.IndexFunc(list.Items, func(o v1beta1.Operation) bool { return owned(o) && o.Status.Phase == v1beta1.OperationRunning })
	if i < 0 {
		i = slices.IndexFunc(list.Items, owned)
	}
	if i < 0 {
		i = slices.IndexFunc(list.Items, func(o v1beta1.Operation) bool { return o.Name == name })
	}
	if i >= 0 {
		return &list.Items[i], nil
	}
	fix := "operations are made by apply, verify, delete and hosts check"
	if names, err := s.names(ctx, operationKind); err == nil && len(names) > 0 {
		fix = validate.Suggest(name, names)
	}
	return nil, badInput{fault.New("there is no operation %s, and none of a cluster %s", name, name).WithFix("%s", fix)}
}
