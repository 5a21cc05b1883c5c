// Package fleet joins a Cluster's objects into one view: its wish, its keys, its
// hosts and how to log in to them, and what was last seen there. Controllers, runs
// and "boatyard plan" all start from it, which is why they agree.
package fleet
