// Package runner carries out one Operation: it observes the hosts, has the planner
// plan, and walks the plan with a driver. A run keeps nothing that it could not find
// again, so starting over is how it resumes.
package runner
