// Package datadir finds and lays out the data folder, which holds all of
// Boatyard's state on one machine. docs/data-folder.md describes its contents.
package datadir
