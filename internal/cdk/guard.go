package cdk

import (
	"errors"
	"fmt"
	"regexp"
	"runtime"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/problem"
)

var (
	javaScriptNoise = regexp.MustCompile(`(?m)^(@jsii/kernel\.\w+: )?(Error: )?|\n\s+at .*`)
	// inCdktf matches the functions that report faults by panicking.
	inCdktf = regexp.MustCompile(`^github\.com/(aws/(jsii-runtime|constructs)-go|hashicorp/terraform-cdk-go)[/.]`)
)

// Guard runs action, and turns a panic into an error. jsii reports every fault that way, and those become plain
// messages. Any other panic is a bug, and keeps its stack trace.
func Guard(action func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = explain(cause, callers())
		}
	}()
	return action()
}

func explain(cause any, frames []runtime.Frame) error {
	if problems, isOurs := cause.(problem.List); isOurs {
		return problems
	}
	message := fmt.Sprint(cause)
	if _, isBug := cause.(runtime.Error); isBug || len(frames) > 0 && !inCdktf.MatchString(frames[0].Function) {
		var trace strings.Builder
		for _, frame := range frames {
			fmt.Fprintf(&trace, "\n%s\n\t%s:%d", frame.Function, frame.File, frame.Line)
		}
		return fmt.Errorf("panic: %s\n%s", message, trace.String())
	}
	if strings.Contains(message, relativeModulesKey) {
		return errUnlistedModule
	}
	return errors.New(strings.TrimSpace(javaScriptNoise.ReplaceAllString(message, "")))
}

// callers lists the calls that led to its caller, the latest first. In a deferred function, those led to the panic.
func callers() (found []runtime.Frame) {
	const ownFrames, mostFrames = 3, 100
	counters := make([]uintptr, mostFrames)
	frames := runtime.CallersFrames(counters[:runtime.Callers(ownFrames, counters)])
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		if !strings.HasPrefix(frame.Function, "runtime.") {
			found = append(found, frame)
		}
	}
	return found
}
