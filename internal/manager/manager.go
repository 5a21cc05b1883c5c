package manager

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/config"
	metrics "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"boatyard.io/boatyard/api/v1beta1"
	apps "boatyard.io/boatyard/internal/app"
	"boatyard.io/boatyard/internal/capi"
	"boatyard.io/boatyard/internal/controller/app"
	"boatyard.io/boatyard/internal/controller/cluster"
	"boatyard.io/boatyard/internal/controller/host"
	"boatyard.io/boatyard/internal/controller/member"
	"boatyard.io/boatyard/internal/controller/operation"
	"boatyard.io/boatyard/internal/controller/template"
	"boatyard.io/boatyard/internal/journal"
	"boatyard.io/boatyard/internal/openstack"
	"boatyard.io/boatyard/internal/runner"
	"boatyard.io/boatyard/internal/steps"
)

// Scope is what one command is in charge of. A nil Scope is everything.
type Scope struct {
	Clusters []client.ObjectKey
	// Operations, if set, are the only ones that run. Otherwise those of the Clusters do.
	Operations []client.ObjectKey
	Apps       []client.ObjectKey
}

func (s *Scope) hasApp(object *v1beta1.App) bool {
	return s == nil || slices.Contains(s.Apps, client.ObjectKeyFromObject(object))
}

func (s *Scope) hasCluster(object *v1beta1.Cluster) bool {
	return s == nil || slices.Contains(s.Clusters, client.ObjectKeyFromObject(object))
}

func (s *Scope) hasOperation(object *v1beta1.Operation) bool {
	switch {
	case s == nil:
		return true
	case len(s.Operations) > 0:
		return slices.Contains(s.Operations, client.ObjectKeyFromObject(object))
	}
	return object.Spec.Owner != nil && slices.Contains(s.Clusters, client.ObjectKey{Namespace: object.Namespace, Name: object.Spec.Owner.Name})
}

// Work is all that controllers do outside the API. Tests of faults replace it.
type Work interface {
	Run(context.Context, *v1beta1.Operation, *journal.Writer) runner.Result
	Probe(context.Context, client.ObjectKey) runner.Report
	Deploy(context.Context, apps.Job) apps.Report
}

// Options configure Run.
type Options struct {
	Config *rest.Config
	// API gives no stale reads.
	API   client.Client
	Scope *Scope
	// Providers limits the objects that the providers for Cluster API take up.
	Providers capi.Filter
	// NewWork is told where to send the reports that runs make.
	NewWork func(observed func(client.ObjectKey, runner.Report)) Work
}

// Run runs the controllers until ctx ends, and then until all work has reached a safe point.
func Run(ctx context.Context, options Options) error {
	api := client.WithFieldOwner(options.API, v1beta1.ControllerFieldManager)
	manager, err := ctrl.NewManager(options.Config, ctrl.Options{
		Scheme:                  api.Scheme(),
		Logger:                  logr.FromSlogHandler(slog.Default().Handler()),
		Metrics:                 metrics.Options{BindAddress: "0"},
		Controller:              config.Controller{SkipNameValidation: new(true), MaxConcurrentReconciles: 4},
		GracefulShutdownTimeout: new(time.Duration(-1)),
	})
	if err != nil {
		return err
	}
	var monitor *cluster.Monitor
	work := options.NewWork(func(key client.ObjectKey, report runner.Report) { monitor.Put(key, report) })
	monitor = cluster.NewMonitor(work.Probe)

	clusters := &cluster.Reconciler{API: api, InScope: options.Scope.hasCluster, Monitor: monitor, Unattended: options.Scope == nil}
	controllers := []controller{
		clusters,
		&operation.Reconciler{API: api, InScope: options.Scope.hasOperation, Run: work.Run},
	}
	if options.Scope == nil || len(options.Scope.Apps) > 0 {
		controllers = append(controllers, &app.Reconciler{API: api, InScope: options.Scope.hasApp, Workers: app.NewWorkers(work.Deploy)})
	}
	// The other kinds only mirror what is stored, so a command leaves them to Settle.
	if options.Scope == nil {
		controllers = append(controllers, &host.Reconciler{API: api}, &member.Reconciler{API: api}, &template.Reconciler{API: api})
		controllers = append(controllers, providers(capi.Provider{API: api, Filter: options.Providers})...)
		controllers = append(controllers, &openstack.Controller{API: options.API, Filter: options.Providers})
	}
	if err := setUp(manager, controllers); err != nil {
		return err
	}
	if err := manager.Start(ctx); err != nil || options.Scope == nil {
		return err
	}
	// A command stops the moment that its Operation ends, which its Cluster may not have seen yet.
	for _, key := range options.Scope.Clusters {
		err = errors.Join(err, clusters.Engine().Settle(context.WithoutCancel(ctx), key))
	}
	return err
}

// Settle reconciles each Host, Member, App and ClusterTemplate of a namespace, so that a
// command leaves no status behind that is out of date. It touches no host and no cluster.
func Settle(ctx context.Context, api client.Client, namespace string) error {
	api = client.WithFieldOwner(api, v1beta1.ControllerFieldManager)
	templates := &template.Reconciler{API: api}
	if err := templates.StoreBuiltIn(ctx); err != nil {
		return err
	}
	for kind, settle := range map[client.ObjectList]func(context.Context, client.ObjectKey) error{
		&v1beta1.HostList{}:            (&host.Reconciler{API: api}).Engine().Settle,
		&v1beta1.MemberList{}:          (&member.Reconciler{API: api}).Engine().Settle,
		&v1beta1.AppList{}:             (&app.Reconciler{API: api}).Engine().Settle,
		&v1beta1.ClusterTemplateList{}: templates.Engine().Settle,
	} {
		requests, err := steps.Requests(ctx, api, kind, client.InNamespace(namespace))
		if err != nil {
			return err
		}
		for _, request := range requests {
			if err := settle(ctx, request.NamespacedName); err != nil {
				return err
			}
		}
	}
	return nil
}
