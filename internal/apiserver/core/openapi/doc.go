// Package openapi describes the built-in kinds, for server-side apply and kubectl explain.
package openapi

//go:generate openapi-gen --output-dir . --output-pkg boatyard.io/boatyard/internal/apiserver/core/openapi --output-file zz_generated.openapi.go --report-filename /dev/null ./served k8s.io/api/coordination/v1
