// Package wish turns a Cluster and the objects around it into the planner's input.
// Load reads a namespace; Seats and Build are pure functions of what it read.
// Package validate judges a spec by the same functions, so the two cannot disagree
// on a default.
package wish
