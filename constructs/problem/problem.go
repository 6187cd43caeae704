// Package problem gathers what is wrong with an input, so that one run reports all of it.
//
// The errors of constructs and of synthesis are a List. With errors.As, take that for all the problems, or a Problem
// for the first.
package problem

import (
	"errors"
	"fmt"
	"strings"
)

// Position is a place in a file. Line is 0 when the whole file is meant.
type Position struct {
	File string
	Line int
}

func (p Position) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// Problem is one fault, found in a file or in a field of a construct's config.
type Problem struct {
	Position
	Construct string
	// Field is a dotted path in the project file's spelling.
	Field   string
	Message string
}

func (p Problem) Error() string {
	place := p.Construct
	if p.File != "" {
		place = p.String()
	}
	var parts []string
	for _, part := range []string{place, p.Field, p.Message} {
		if part != "" {
			parts = append(parts, part)
		}
	}
	return strings.Join(parts, ": ")
}

// List is any number of problems. Its zero value is ready to use.
type List []Problem

// At records a problem in a file.
func (l *List) At(position Position, format string, args ...any) {
	*l = append(*l, Problem{Position: position, Message: fmt.Sprintf(format, args...)})
}

// Field records a problem in a config.
func (l *List) Field(field, format string, args ...any) {
	*l = append(*l, Problem{Field: field, Message: fmt.Sprintf(format, args...)})
}

// Add records err, if there is one, as coming from a field. Problems that name a file keep their place.
func (l *List) Add(field string, err error) {
	if err == nil {
		return
	}
	// Of joined errors, errors.As would find the first list and drop the rest.
	if joined, isJoined := err.(interface{ Unwrap() []error }); isJoined && !addsText(err, joined.Unwrap()) {
		for _, each := range joined.Unwrap() {
			l.Add(field, each)
		}
		return
	}
	var nested List
	var p Problem
	switch {
	case errors.As(err, &nested):
		l.Add(field, nested)
	case !errors.As(err, &p):
		l.Field(field, "%v", err)
	case p.File == "":
		p.Field = strings.Trim(field+"."+p.Field, ".")
		*l = append(*l, p)
	default:
		*l = append(*l, p)
	}
}

// addsText is true of an error from fmt.Errorf with several %w, whose own words would be lost with it.
func addsText(err error, parts []error) bool {
	_, isList := err.(List) //nolint:errorlint // only the error itself is meant
	return !isList && err.Error() != errors.Join(parts...).Error()
}

// Unwrap lets errors.As find the first Problem.
func (l List) Unwrap() []error {
	each := make([]error, len(l))
	for i, p := range l {
		each[i] = p
	}
	return each
}

// Err returns the list as an error, or nil when it is empty.
func (l List) Err() error {
	if len(l) == 0 {
		return nil
	}
	return l
}

const mostShown = 100

func (l List) Error() string {
	var lines []string
	seen := map[string]bool{}
	for _, p := range l {
		// A file that several stacks share is reported once.
		if line := p.Error(); !seen[line] {
			seen[line] = true
			lines = append(lines, line)
		}
	}
	if len(lines) > mostShown {
		lines = append(lines[:mostShown], fmt.Sprintf("and %d more problems", len(lines)-mostShown))
	}
	return strings.Join(lines, "\n")
}

// InFile returns one problem in a file as an error.
func InFile(position Position, format string, args ...any) error {
	var l List
	l.At(position, format, args...)
	return l
}
