// Package artifacts takes in the blobs that the manager sends, keeps them until a
// step has installed them, and unpacks the programs among them.
package artifacts
