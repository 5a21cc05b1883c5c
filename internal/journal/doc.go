// Package journal is an Operation's log. It lives in the API as a series of
// bounded, compressed ConfigMaps, so it outlives restarts and any process can
// read it. The table of steps is a fold of its entries.
package journal
