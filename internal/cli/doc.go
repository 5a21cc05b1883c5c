// Package cli is the command line. It has no rules of its own: a command writes
// objects, sees to it that their controllers run, and watches them.
package cli
