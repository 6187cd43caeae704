// Package report prints what a synthesis made, for people and for programs.
package report

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/term"

	"github.com/fluxstack/fluxstack/internal/cdk"
)

const (
	bold = "1"
	red  = "31"
)

// paint colours text only on a terminal, and not if NO_COLOR is set.
func paint(w io.Writer, code, text string) string {
	file, isFile := w.(*os.File)
	if !isFile || !term.IsTerminal(int(file.Fd())) || os.Getenv("NO_COLOR") != "" || os.Getenv("TERM") == "dumb" {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}

var leadingPosition = regexp.MustCompile(`(?m)^\S+:\d+:`)

// Error formats an error for w.
func Error(w io.Writer, err error) string {
	return leadingPosition.ReplaceAllStringFunc(err.Error(), func(position string) string {
		return paint(w, red, position)
	})
}

// Count writes a number with its noun.
func Count(number int, noun string) string {
	if number != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", number, noun)
}

const mostStacksShown = 10

// Publish synthesizes an App, moves the output into place, and says what to run next.
func Publish(w io.Writer, app *cdk.App) error {
	stacks, err := app.Synth()
	if err != nil {
		return err
	}
	names, err := app.StackNames()
	if err != nil {
		return err
	}
	for _, name := range names {
		if !slices.ContainsFunc(stacks, func(stack cdk.Assembled) bool { return stack.Name == name }) {
			stacks = append(stacks, cdk.Assembled{Name: name})
		}
	}
	shipment, err := app.Publish()
	if err != nil {
		return err
	}
	// A working directory that cannot be written to costs only the use of -chdir.
	canChdir := shipment.AllowChdirFrom(".") == nil
	outdir := app.Outdir()
	if cwd, err := os.Getwd(); err == nil {
		if relative, err := filepath.Rel(cwd, outdir); err == nil && filepath.IsLocal(relative) {
			outdir = relative
		}
	}
	var text strings.Builder
	fmt.Fprintf(&text, "Synthesized %s to %s\n", Count(len(stacks), "stack"), outdir)
	for _, stack := range stacks[:min(len(stacks), mostStacksShown)] {
		if stack.Assembly == nil {
			fmt.Fprintf(&text, "  %s\n", paint(w, bold, stack.Name))
			continue
		}
		objects := 0
		for _, step := range stack.Steps {
			objects += len(step.Objects)
		}
		fmt.Fprintf(&text, "  %s: %s in %s\n", paint(w, bold, stack.Name),
			Count(objects, "object"), Count(len(stack.Document.Resources), "Terraform resource"))
	}
	if len(stacks) > mostStacksShown {
		fmt.Fprintf(&text, "  and %d more\n", len(stacks)-mostStacksShown)
	}
	text.WriteString(shipment.Advice())
	// The cdktf CLI sets this, and is itself the next command.
	if len(stacks) > 0 && os.Getenv("CDKTF_OUTDIR") == "" {
		commands := initAndApply(filepath.Join(outdir, "stacks", stacks[0].Name), canChdir)
		fmt.Fprintf(&text, "Next: %s\n  or: cdktf deploy %s\n", commands, stacks[0].Name)
	}
	_, err = io.WriteString(w, text.String())
	return err
}

func initAndApply(dir string, canChdir bool) string {
	cli := cmp.Or(os.Getenv("TERRAFORM_BINARY_NAME"), "terraform")
	if !canChdir {
		return fmt.Sprintf("cd %s && %s init && %[2]s apply", ShellWord(dir), cli)
	}
	return fmt.Sprintf("%s -chdir=%s init && %[1]s -chdir=%[2]s apply", cli, ShellWord(dir))
}

var plainWord = regexp.MustCompile(`^[\w./-]+$`)

// ShellWord quotes a path, if need be, for a command that the user will paste.
func ShellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
