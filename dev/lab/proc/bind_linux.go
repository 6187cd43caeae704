package proc

import (
	"os/exec"
	"syscall"
)

// Bind makes cmd die with this process. It also gets a process group of its
// own, so that Ctrl-C reaches only the parent, which can then clean up in order.
func Bind(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL, Setpgid: true}
}
