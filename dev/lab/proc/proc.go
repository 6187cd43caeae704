// Package proc runs servers as child processes that cannot outlive their parent.
package proc

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
)

// Process is a running server.
type Process struct {
	cmd  *exec.Cmd
	done chan struct{}
}

// Start runs a program with its output appended to the file log.
func Start(log string, env []string, path string, args ...string) (*Process, error) {
	out, err := os.OpenFile(log, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		return nil, err
	}
	defer out.Close()

	cmd := exec.Command(path, args...)
	cmd.Env, cmd.Stdout, cmd.Stderr = env, out, out
	Bind(cmd)
	if err := cmd.Start(); err != nil {
		return nil, fmt.Errorf("start %s: %w", path, err)
	}
	p := &Process{cmd: cmd, done: make(chan struct{})}
	go func() {
		_ = cmd.Wait() // The log says why it ended.
		close(p.done)
	}()
	return p, nil
}

// Exited reports whether the process has ended.
func (p *Process) Exited() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

// Stop kills the process and waits for it. Its data is disposable, so it gets no time to shut down.
func (p *Process) Stop() {
	_ = p.cmd.Process.Kill()
	<-p.done
}

// Tail returns the last lines of a log.
func Tail(log string, lines int) string {
	data, err := os.ReadFile(log)
	if err != nil {
		return err.Error()
	}
	all := strings.Split(strings.TrimSpace(string(data)), "\n")
	return strings.Join(all[max(0, len(all)-lines):], "\n")
}
