// Package template holds the built-in ClusterTemplates, as data, and reads a
// Cluster's parameters against a template.
package template
