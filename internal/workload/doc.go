// Package workload is what the manager does through the API of a cluster that it
// installed: add-ons, join tokens, node settings, drains, verification and health.
//
// Every method may be repeated and may follow a killed run. Those that converge write
// nothing when there is nothing to change.
package workload
