// Package hosttest plays machines for the tests of steps: a folder stands for the
// root, and commands are recorded instead of run. The machines in machines/ are
// written after each distribution's layout, not captured from real ones.
package hosttest
