// Package debian makes file trees from Debian 12's packages with mmdebstrap, through
// the mirrors that the machine already uses.
package debian
