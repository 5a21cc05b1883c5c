// Package collector does for the embedded API what kube-controller-manager does
// for a cluster: it follows owner references, empties deleted namespaces and
// expires Events.
//
// It keeps no state, so it picks up wherever a killed process stopped. Metadata
// informers tell it when there may be work. It then decides again on a snapshot
// of the store at one revision, so a cache that lags can never cause a deletion.
package collector
