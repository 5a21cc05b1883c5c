// Package cache keeps the results of slow builds in the user's cache folder, each
// under a digest of its recipe, so that a changed recipe never meets an old result.
package cache
