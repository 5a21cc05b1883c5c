// Package steps is the engine under every controller. A controller is an ordered
// list of steps, each of which owns one condition and answers continue, wait or
// stop. The engine runs them, derives the phase, and is the one writer of status.
package steps
