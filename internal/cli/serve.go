package cli

import (
	"context"
	"net"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"boatyard.io/boatyard/internal/apiserver"
	"boatyard.io/boatyard/internal/fault"
	"boatyard.io/boatyard/internal/manager"
)

func (a *app) serveCommand() *cobra.Command {
	options := apiserver.Options{Serve: true}
	command := &cobra.Command{
		Use:   "serve",
		Short: "Run the API and all controllers until stopped",
		Long: `Run the API and all controllers until stopped.

While it runs, kubectl can read and write Boatyard's objects, the health of clusters is kept
up to date, and other commands hand their work to it. When stopped, it leaves running
operations at a safe point, and takes them up at its next start.`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if _, _, err := net.SplitHostPort(options.Listen); err != nil && options.Listen != "" {
				return badInput{fault.New("--listen: %w", err).WithFix("give a host and a port, such as 127.0.0.1:6443")}
			}
			ctx := command.Context()
			return a.connect(ctx, options, func(s *session) error {
				if err := manager.Settle(ctx, s.api, metav1.NamespaceDefault); err != nil {
					return err
				}
				s.say("serving %s at %s\n  try: kubectl --kubeconfig %s get boatyard\n  log: %s", s.dir.Path(), s.Config.Host, s.dir.Kubeconfig(), s.dir.LogFile())
				defer context.AfterFunc(ctx, func() { s.say("stopping at a safe point") })()
				return s.runControllers(ctx, nil)
			})
		},
	}
	command.Flags().StringVar(&options.Listen, "listen", "", "address and port of the API (default a free port on 127.0.0.1)")
	return command
}
