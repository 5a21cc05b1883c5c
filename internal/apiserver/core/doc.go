// Package core serves the few built-in Kubernetes kinds that Boatyard needs:
// Secret, ConfigMap, Namespace, Event and Lease. Their upstream registries cannot
// be imported, so their defaults, rules and columns are written here.
package core
