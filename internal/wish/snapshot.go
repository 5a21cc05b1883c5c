package wish

import (
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"boatyard.io/boatyard/api/v1beta1"
	"boatyard.io/boatyard/internal/template"
)

// Snapshot holds the objects of one namespace.
type Snapshot struct {
	Hosts     []v1beta1.Host
	Templates []v1beta1.ClusterTemplate
	Clusters  []v1beta1.Cluster
	Secrets   []corev1.Secret
	Apps      []v1beta1.App
	// ConfigMaps are only those that Apps take manifests from. Most others are logs.
	ConfigMaps []corev1.ConfigMap
}

// Load reads a namespace.
func Load(ctx context.Context, reader client.Reader, namespace string) (*Snapshot, error) {
	return load(ctx, reader, namespace)
}

// LoadAround is Load for the work on one cluster, which must not change what is another's. A reader that
// keeps objects then hands those out uncopied, or a hundred runs would hold a hundred copies of each host.
func LoadAround(ctx context.Context, reader client.Reader, cluster client.ObjectKey) (*Snapshot, error) {
	s, err := load(ctx, reader, cluster.Namespace, client.UnsafeDisableDeepCopy)
	if err != nil {
		return nil, err
	}
	another := func(name string) bool { return name != "" && name != cluster.Name }
	copyUnless(s.Hosts, func(host *v1beta1.Host) bool { return claimedByAnother(cluster.Name, host) })
	copyUnless(s.Templates, func(*v1beta1.ClusterTemplate) bool { return false })
	copyUnless(s.Clusters, func(object *v1beta1.Cluster) bool { return another(object.Name) })
	copyUnless(s.Secrets, func(secret *corev1.Secret) bool { return another(secret.Labels[v1beta1.ClusterLabel]) })
	copyUnless(s.Apps, func(app *v1beta1.App) bool { return another(app.AddonOf()) })
	return s, nil
}

// Narrow drops the hosts of other clusters, unless this one names them. It is for a snapshot that is held
// through a wait for hosts: any number of those go on at once, and each would hold a list of the whole fleet.
func (s *Snapshot) Narrow(cluster *v1beta1.Cluster) {
	// Deleting in place would keep the long array alive.
	var kept []v1beta1.Host
	for i := range s.Hosts {
		host := &s.Hosts[i]
		names := func(pool v1beta1.Pool) bool { return slices.Contains(pool.Hosts, host.Name) }
		if !claimedByAnother(cluster.Name, host) || slices.ContainsFunc(cluster.Spec.Pools, names) {
			kept = append(kept, *host)
		}
	}
	s.Hosts = kept
}

func claimedByAnother(cluster string, host *v1beta1.Host) bool {
	claim := host.Spec.Claim
	return claim != nil && claim.Reference == v1beta1.ClusterReference(claim.Name) && claim.Name != cluster
}

func copyUnless[T any, P interface {
	*T
	DeepCopy() *T
}](items []T, shared func(P) bool) {
	for i := range items {
		if item := P(&items[i]); !shared(item) {
			items[i] = *item.DeepCopy()
		}
	}
}

func load(ctx context.Context, reader client.Reader, namespace string, options ...client.ListOption) (*Snapshot, error) {
	options = append(options, client.InNamespace(namespace))
	var (
		hosts     v1beta1.HostList
		templates v1beta1.ClusterTemplateList
		clusters  v1beta1.ClusterList
		secrets   corev1.SecretList
		apps      v1beta1.AppList
	)
	for _, list := range []client.ObjectList{&hosts, &templates, &clusters, &secrets, &apps} {
		if err := reader.List(ctx, list, options...); err != nil {
			return nil, fmt.Errorf("reading namespace %s: %w", namespace, err)
		}
	}
	s := &Snapshot{Hosts: hosts.Items, Templates: templates.Items, Clusters: clusters.Items, Secrets: secrets.Items, Apps: apps.Items}
	for i := range s.Apps {
		if err := s.LoadFor(ctx, reader, &s.Apps[i]); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// LoadFor adds the ConfigMap that an App names, if it exists.
func (s *Snapshot) LoadFor(ctx context.Context, reader client.Reader, app *v1beta1.App) error {
	from := app.Spec.ManifestsFrom
	if from == nil || len(content.IsDNS1123Subdomain(from.ConfigMapName)) > 0 || s.ConfigMap(from.ConfigMapName) != nil {
		return nil
	}
	var configMap corev1.ConfigMap
	if err := reader.Get(ctx, client.ObjectKey{Namespace: app.Namespace, Name: from.ConfigMapName}, &configMap); err != nil {
		return client.IgnoreNotFound(err)
	}
	s.ConfigMaps = append(s.ConfigMaps, configMap)
	return nil
}

// App returns the App called name, or nil.
func (s *Snapshot) App(name string) *v1beta1.App { return named(s.Apps, name) }

// ConfigMap returns the ConfigMap called name, or nil.
func (s *Snapshot) ConfigMap(name string) *corev1.ConfigMap { return named(s.ConfigMaps, name) }

// Host returns the Host called name, or nil.
func (s *Snapshot) Host(name string) *v1beta1.Host { return named(s.Hosts, name) }

// HostsByName is for a caller that looks up many.
func (s *Snapshot) HostsByName() map[string]*v1beta1.Host {
	hosts := make(map[string]*v1beta1.Host, len(s.Hosts))
	for i := range s.Hosts {
		hosts[s.Hosts[i].Name] = &s.Hosts[i]
	}
	return hosts
}

// Cluster returns the Cluster called name, or nil.
func (s *Snapshot) Cluster(name string) *v1beta1.Cluster { return named(s.Clusters, name) }

// Secret returns the Secret called name, or nil.
func (s *Snapshot) Secret(name string) *corev1.Secret { return named(s.Secrets, name) }

// Template returns the template that cluster names.
func (s *Snapshot) Template(cluster *v1beta1.Cluster) (*v1beta1.ClusterTemplate, error) {
	found, ok := template.Find(cluster.Spec.Template, s.Templates)
	if !ok {
		return nil, At(spec.Child("template"), "there is no template %q", cluster.Spec.Template).
			Pending("apply a ClusterTemplate of that name, or use one of: %s", list(template.Names(s.Templates)))
	}
	return found, nil
}

func named[T any, P interface {
	*T
	GetName() string
}](items []T, name string) P {
	for i := range items {
		if item := P(&items[i]); item.GetName() == name {
			return item
		}
	}
	return nil
}

// SecretNames lists the Secrets that the cluster's own spec refers to, sorted.
func SecretNames(cluster *v1beta1.Cluster) []string {
	var names []string
	for _, file := range cluster.Spec.AllFiles() {
		if file.SecretRef != nil {
			names = append(names, file.SecretRef.Name)
		}
	}
	if proxy := cluster.Spec.Proxy; proxy != nil {
		names = append(names, proxy.SecretName)
	}
	for _, registry := range cluster.Spec.Registries {
		names = append(names, registry.SecretName)
	}
	slices.Sort(names)
	return unique(names)
}

// unique keeps the first of each value, and no empty one.
func unique(values []string) []string {
	var kept []string
	seen := map[string]bool{"": true}
	for _, value := range values {
		if !seen[value] {
			seen[value] = true
			kept = append(kept, value)
		}
	}
	return kept
}
