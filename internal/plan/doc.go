// Package plan decides what to do. A plan is a pure function of a wish and an
// observation, and it is data: what "boatyard plan" prints is what a driver runs.
package plan
