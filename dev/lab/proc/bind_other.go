//go:build !linux

package proc

import "os/exec"

// Bind does nothing: only Linux can tie a child's life to its parent's.
func Bind(*exec.Cmd) {}
