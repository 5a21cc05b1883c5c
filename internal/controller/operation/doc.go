// Package operation is the controller of Operations. It starts each run in the
// background, one at a time for an owner, mirrors its progress into the status, and
// prunes old ones.
package operation
