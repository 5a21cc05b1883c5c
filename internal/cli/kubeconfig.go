package cli

import (
	"context"
	"fmt"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"boatyard.io/boatyard/api/v1beta1"
	"boatyard.io/boatyard/internal/fault"
	"boatyard.io/boatyard/internal/pki"
)

func (a *app) kubeconfigCommand() *cobra.Command {
	var server string
	command := &cobra.Command{
		Use:   "kubeconfig CLUSTER",
		Short: "Print an administrator's kubeconfig for a cluster",
		Long: `Print an administrator's kubeconfig for a cluster, valid for a year.

It points at spec.endpoint. Without one, it points at a control plane that answers now.`,
		Example:           "  (umask 077; boatyard kubeconfig shop > shop.kubeconfig)",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.complete(clusterKind),
		RunE: a.connected(func(ctx context.Context, s *session, args []string) error {
			cluster, err := s.findCluster(ctx, args[0])
			if err != nil {
				return err
			}
			if cluster.Status.Endpoint == "" {
				return fault.New("the cluster %s has no control plane yet", cluster.Name).WithFix("see why with: %s", s.commandLine("describe "+cluster.Name))
			}
			keys, err := pki.Load(ctx, s.api, client.ObjectKeyFromObject(cluster))
			if err != nil {
				return err
			}
			if server == "" {
				server = answeringEndpoint(ctx, cluster)
			}
			kubeconfig, err := keys.Kubeconfig(cluster.Name, server)
			if err == nil && s.output == formatJSON {
				kubeconfig, err = yaml.YAMLToJSON(kubeconfig)
			}
			if err == nil {
				_, err = fmt.Fprintf(s.out, "%s", kubeconfig)
			}
			return err
		}),
	}
	command.Flags().StringVar(&server, "server", "", "URL to put in the kubeconfig, such as that of your own SSH tunnel")
	return command
}

// answeringEndpoint tries the control planes, since with no server running the status may be old.
func answeringEndpoint(ctx context.Context, cluster *v1beta1.Cluster) string {
	if cluster.Spec.Endpoint != nil {
		return cluster.Status.Endpoint
	}
	candidates := []string{cluster.Status.Endpoint}
	for _, component := range cluster.Status.Components {
		if component.Name == string(v1beta1.APIServer) && !slices.Contains(candidates, component.Endpoint) {
			candidates = append(candidates, component.Endpoint)
		}
	}
	for _, candidate := range candidates {
		if conn, err := (&net.Dialer{Timeout: time.Second}).DialContext(ctx, "tcp", strings.TrimPrefix(candidate, "https://")); err == nil {
			_ = conn.Close()
			return candidate
		}
	}
	return cluster.Status.Endpoint
}
