package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/fluxstack/fluxstack/dev/bench/bindings"
	"github.com/fluxstack/fluxstack/dev/bench/usermodule"
	"github.com/fluxstack/fluxstack/dev/lab/proc"
	"github.com/fluxstack/fluxstack/dev/lab/tools"
	"github.com/fluxstack/fluxstack/internal/files"
)

// trialTimeout turns a hang into the failure of one side.
const trialTimeout = 45 * time.Minute

// bench is what all trials share.
type bench struct {
	ctx   context.Context
	work  string
	limit int
	built map[string]bool
}

// trial is one run of one side, in an empty folder. As in a test, its methods end it at the first failure.
type trial struct {
	*bench
	ctx      context.Context
	dir      string
	runs     int
	samples  []sample
	cleanups []func()
	// latency is added to each request to the cluster.
	latency time.Duration
	// defaults goes in the project file, as a YAML flow map.
	defaults string
}

type failure struct{ error }

func check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func expect(holds bool, format string, args ...any) {
	if !holds {
		check(fmt.Errorf(format, args...))
	}
}

func (b *bench) try(s side, runs int) (samples []sample, err error) {
	ctx, cancel := context.WithTimeout(b.ctx, trialTimeout)
	t := &trial{bench: b, ctx: ctx, runs: runs}
	defer func() {
		cancel()
		for _, cleanup := range t.cleanups {
			cleanup()
		}
		_ = os.RemoveAll(t.dir)
		switch cause := recover().(type) {
		case nil:
		case failure:
			err = cause.error
		default:
			panic(cause)
		}
	}()
	t.dir = must(os.MkdirTemp(b.work, "trial-"))
	s.run(t)
	return t.samples, nil
}

// size is count, unless -limit is lower.
func (t *trial) size(count int) int {
	if t.limit > 0 {
		return min(count, t.limit)
	}
	return count
}

func (t *trial) path(name string) string { return filepath.Join(t.dir, name) }

func (t *trial) write(name, content string) {
	check(files.Write(t.path(name), []byte(content), files.Public))
}

func (t *trial) command(program string, args ...string) *exec.Cmd {
	command := exec.CommandContext(t.ctx, program, args...)
	command.Dir = t.dir
	// A user's machine keeps the provider from one synthesis to the next.
	command.Env = append(tools.Env(t.path("home")), "XDG_CACHE_HOME="+filepath.Join(t.work, "cache"))
	proc.Bind(command)
	return command
}

// prepare runs a command that is not timed.
func (t *trial) prepare(command *exec.Cmd) {
	output, err := command.CombinedOutput()
	expect(err == nil, "%s: %v\n%s", command, err, output[max(0, len(output)-3000):])
}

// measure runs commands in turn, and records them as one sample. Their output goes to the file "output".
func (t *trial) measure(step string, commands ...*exec.Cmd) {
	output := must(os.Create(t.path("output")))
	defer func() { _ = output.Close() }()
	total := sample{step: step}
	for _, command := range commands {
		command.Stdout, command.Stderr = output, output
		start := time.Now()
		check(command.Start())
		peak := watchMemory(command.Process.Pid)
		err := command.Wait()
		total.values[seconds] += time.Since(start).Seconds()
		total.values[memory] = max(total.values[memory], float64(peak())/megabyte)
		if err != nil {
			check(fmt.Errorf("%s: %w\n%s", command, err, proc.Tail(output.Name(), 30)))
		}
	}
	t.samples = append(t.samples, total)
}

// fluxstack returns the command line, built beforehand like every program that is timed.
func (t *trial) fluxstack(args ...string) *exec.Cmd {
	return t.command(t.build("fluxstack", usermodule.Checkout, "build"), args...)
}

// program returns a user's program on the Go API.
func (t *trial) program(args ...string) *exec.Cmd {
	return t.command(t.build("program", func() string { return t.module("program") }, "build"), args...)
}

// programTest returns that program's snapshot test.
func (t *trial) programTest(args ...string) *exec.Cmd {
	return t.command(t.build("program.test", func() string { return t.module("program") }, "test", "-c"), args...)
}

// emptyProgram returns a cdktf program with one empty stack.
func (t *trial) emptyProgram() *exec.Cmd {
	return t.command(t.build("empty", func() string { return t.module("empty") }, "build"))
}

// baseline returns a program that does without fluxstack.
func (t *trial) baseline(args ...string) *exec.Cmd {
	program := t.build("baseline", func() string { return t.module("baseline", must(bindings.Get(t.ctx))) }, "build")
	return t.command(program, args...)
}

func (t *trial) build(name string, source func() string, verb ...string) string {
	path := filepath.Join(t.work, name)
	if !t.built[name] {
		command := t.command("go", append(verb, "-o", path, ".")...)
		command.Dir = source()
		fmt.Fprintln(os.Stderr, "go", strings.Join(verb, " "), name)
		t.prepare(command)
		t.built[name] = true
	}
	return path
}

// module makes a Go module of a folder of testdata.
func (t *trial) module(name string, more ...usermodule.Local) string {
	dir := must(os.MkdirTemp(t.work, name+"-"))
	source := filepath.Join(usermodule.Checkout(), "dev", "bench", "testdata", name)
	check(usermodule.Write(dir, os.DirFS(source), more...))
	return dir
}
