// Package tool finds and runs the outside programs that the lab is made with.
package tool
