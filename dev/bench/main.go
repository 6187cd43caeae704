// Bench times fluxstack and its alternatives in turn, on the same inputs and fresh clusters, and prints
// Markdown tables.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
)

const legend = `Medians on %d cores, %s/%s, %s. Memory is the peak of the resident sizes of the whole process tree,
Node and providers included, the cluster not. Applies include their plan, but neither synthesis nor init.
`

func main() {
	rows := flag.String("rows", "", "a regexp that picks rows; by default all but the slow ones")
	sides := flag.String("sides", "", "a regexp that picks sides within those rows")
	runs := flag.Int("runs", 0, "runs of each side (default 5, or 3 with a cluster)")
	limit := flag.Int("limit", 0, "shrink generated inputs to this many objects, to try the benchmark itself")
	list := flag.Bool("list", false, "print the names of the rows, and run nothing")
	flag.Parse()
	if err := run(*rows, *sides, *runs, *limit, *list); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(rowPattern, sidePattern string, runs, limit int, list bool) error {
	if flag.NArg() > 0 || runs < 0 || limit < 0 {
		return errors.New("want only flags, and no negative number; see -help")
	}
	rows, err := pick(allRows(), rowPattern, sidePattern)
	if err != nil {
		return err
	}
	if list {
		for _, r := range rows {
			fmt.Println(r.name)
		}
		return nil
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	work, err := os.MkdirTemp("", "fluxstack-bench-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(work) }()

	fmt.Printf(legend, runtime.NumCPU(), runtime.GOOS, runtime.GOARCH, runtime.Version())
	if limit > 0 {
		fmt.Printf("\nInputs are cut to %d objects, so these figures say nothing about the goals.\n", limit)
	}
	b := &bench{ctx: ctx, work: work, limit: limit, built: map[string]bool{}}
	var failures []error
	for _, r := range rows {
		if _, err := os.Stat(r.needs); r.needs != "" && err != nil {
			fmt.Printf("\n### %s\n\nSkipped: %s is absent.\n", r.name, r.needs)
			continue
		}
		start := time.Now()
		results, err := b.runRow(r, cmp.Or(runs, r.defaultRuns()))
		if ctx.Err() != nil {
			return errors.New("interrupted")
		}
		fmt.Print(table(r, results))
		fmt.Fprintf(os.Stderr, "%s took %s\n", r.name, time.Since(start).Round(time.Second))
		failures = append(failures, err)
	}
	return errors.Join(failures...)
}

// pick keeps the rows and sides that match. A slow row must be asked for by its whole name.
func pick(rows []row, rowPattern, sidePattern string) ([]row, error) {
	wantedRow, rowErr := regexp.Compile(rowPattern)
	wantedSide, sideErr := regexp.Compile(sidePattern)
	if err := errors.Join(rowErr, sideErr); err != nil {
		return nil, err
	}
	var picked []row
	for _, r := range rows {
		r.sides = slices.DeleteFunc(slices.Clone(r.sides), func(s side) bool { return !wantedSide.MatchString(s.name) })
		if len(r.sides) > 0 && wantedRow.MatchString(r.name) && (!r.slow || strings.Contains(rowPattern, r.name)) {
			picked = append(picked, r)
		}
	}
	if picked == nil {
		return nil, errors.New("nothing matches; see -list")
	}
	return picked, nil
}

// runRow lets the sides take turns, so that a change in the machine's load falls on all alike. A side that
// fails is dropped, and the others go on.
func (b *bench) runRow(r row, runs int) (results, error) {
	var all results
	failures := make([]error, len(r.sides))
	rounds, first := runs, 1
	if r.repeatsItself {
		rounds = 1
	}
	if !r.cluster && !r.slow {
		// Round 0 is not counted: it fills jsii's cache and the page cache.
		first = 0
	}
	for round := first; round <= rounds; round++ {
		for i, s := range r.sides {
			if failures[i] != nil || b.ctx.Err() != nil {
				continue
			}
			if r.cluster || r.slow {
				fmt.Fprintf(os.Stderr, "%s, run %d of %d: %s\n", r.name, round, rounds, s.name)
			}
			samples, err := b.try(s, runs)
			if err != nil {
				fmt.Fprintln(os.Stderr, err)
				failures[i] = fmt.Errorf("%s failed for %s", r.name, s.name)
				all.of(s.name).failed = true
			} else if round > 0 {
				all.add(s.name, samples)
			}
		}
	}
	return all, errors.Join(failures...)
}
