// Package manifest reads the objects that users write in files. It keeps the line of
// every field, so that each message points at its place, and it takes text as it was
// typed: a password 007 stays 007, and a version 1.30 never becomes 1.3.
package manifest
