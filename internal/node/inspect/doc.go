// Package inspect gathers the facts about a host. It only reads, and judges nothing:
// the manager does that, with all hosts in view.
package inspect
