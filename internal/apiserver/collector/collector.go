package collector

import (
	"context"
	"log/slog"
	"slices"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/metadata/metadatainformer"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
)

const (
	// gather is how long changes pile up before a look, which bounds the cost of a burst.
	gather = 50 * time.Millisecond
	retry  = time.Second
)

// builtIn leaves out Events: they are many, and they expire.
var builtIn = []Resource{
	{corev1.SchemeGroupVersion.WithResource("namespaces"), "Namespace"},
	{corev1.SchemeGroupVersion.WithResource("secrets"), "Secret"},
	{corev1.SchemeGroupVersion.WithResource("configmaps"), "ConfigMap"},
	{coordinationv1.SchemeGroupVersion.WithResource("leases"), "Lease"},
}

// Collector collects the garbage of one API server.
type Collector struct {
	metadata metadata.Interface
	events   corev1client.EventsGetter
	custom   func() []Resource
	wake     chan struct{}
}

// New returns a collector of the built-in kinds and of those that custom lists.
// Call Wake when that list changes.
func New(config *rest.Config, custom func() []Resource) (*Collector, error) {
	metadataClient, err := metadata.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	events, err := corev1client.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	return &Collector{metadata: metadataClient, events: events, custom: custom, wake: make(chan struct{}, 1)}, nil
}

func (c *Collector) resources() []Resource { return slices.Concat(builtIn, c.custom()) }

// Wake makes a running collector look for work.
func (c *Collector) Wake() {
	select {
	case c.wake <- struct{}{}:
	default:
	}
}

// Run collects until ctx ends.
func (c *Collector) Run(ctx context.Context) {
	watches := map[Resource]watch{}
	for c.Wake(); ; {
		select {
		case <-c.wake:
		case <-ctx.Done():
			return
		}
		select {
		case <-time.After(gather):
		case <-ctx.Done():
			return
		}
		if err := c.look(ctx, watches); err != nil && ctx.Err() == nil {
			slog.Warn("Garbage collection failed and will be retried", "error", err)
			time.AfterFunc(retry, c.Wake)
		}
	}
}

// look sweeps if the caches show anything to do.
func (c *Collector) look(ctx context.Context, watches map[Resource]watch) error {
	resources := c.resources()
	for r, w := range watches {
		if !slices.Contains(resources, r) {
			w.stop()
			delete(watches, r)
		}
	}
	var objects []object
	synced := true
	for _, r := range resources {
		w, running := watches[r]
		if !running {
			var err error
			if w, err = c.watch(ctx, r); err != nil {
				return err
			}
			watches[r] = w
		}
		synced = synced && w.HasSynced()
		for _, item := range w.GetStore().List() {
			objects = append(objects, object{ObjectMeta: &item.(*metav1.PartialObjectMetadata).ObjectMeta, resource: r})
		}
	}
	if !synced {
		c.Wake()
		return nil
	}
	if len(decide(resources, objects)) == 0 {
		return nil
	}
	return c.Sweep(ctx)
}

type watch struct {
	cache.SharedIndexInformer
	stop context.CancelFunc
}

func (c *Collector) watch(ctx context.Context, r Resource) (watch, error) {
	informer := metadatainformer.NewFilteredMetadataInformer(c.metadata, r.GroupVersionResource, metav1.NamespaceAll, 0, nil, nil).Informer()
	if err := informer.SetTransform(trim); err != nil {
		return watch{}, err
	}
	_, err := informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc:    func(any) { c.Wake() },
		DeleteFunc: func(any) { c.Wake() },
		UpdateFunc: func(before, after any) {
			old, o := before.(*metav1.PartialObjectMetadata), after.(*metav1.PartialObjectMetadata)
			if o.DeletionTimestamp != nil || o.UID != old.UID || !equality.Semantic.DeepEqual(o.OwnerReferences, old.OwnerReferences) {
				c.Wake()
			}
		},
	})
	if err != nil {
		return watch{}, err
	}
	ctx, stop := context.WithCancel(ctx)
	go informer.RunWithContext(ctx)
	return watch{SharedIndexInformer: informer, stop: stop}, nil
}

// trim drops the bulk of an object's metadata, which includes kubectl's copy of a Secret.
func trim(item any) (any, error) {
	if o, ok := item.(*metav1.PartialObjectMetadata); ok {
		o.Annotations, o.Labels, o.ManagedFields = nil, nil, nil
	}
	return item, nil
}
