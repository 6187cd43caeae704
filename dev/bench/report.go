package main

import (
	"fmt"
	"slices"
	"strings"
)

const megabyte = 1e6

type metric int

const (
	seconds metric = iota
	// memory and state are in megabytes.
	memory
	state
)

func (m metric) String() string { return [...]string{"Time", "Memory", "State"}[m] }

func (m metric) format(value float64) string {
	if value == 0 {
		return "-"
	}
	return fmt.Sprintf([...]string{"%.2f s", "%.0f MB", "%.2f MB"}[m], value)
}

// sample is one timing. A side that times several things names each as a step.
type sample struct {
	step   string
	values [3]float64
}

// result is a line of a table.
type result struct {
	name    string
	samples []sample
	failed  bool
}

type results []*result

func (all results) find(name string) *result {
	if i := slices.IndexFunc(all, func(r *result) bool { return r.name == name }); i >= 0 {
		return all[i]
	}
	return nil
}

func (all *results) of(name string) *result {
	if all.find(name) == nil {
		*all = append(*all, &result{name: name})
	}
	return all.find(name)
}

func (all *results) add(side string, samples []sample) {
	for _, s := range samples {
		r := all.of(strings.TrimSuffix(side+", "+s.step, ", "))
		r.samples = append(r.samples, s)
	}
}

func (r *result) sorted(m metric) (values []float64) {
	for _, s := range r.samples {
		values = append(values, s.values[m])
	}
	slices.Sort(values)
	return values
}

// median is 0 for a side that was left out or failed.
func (r *result) median(m metric) float64 {
	if r == nil || r.failed {
		return 0
	}
	values := r.sorted(m)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

// goal bounds the median of one side or, with over, its ratio to another's.
type goal struct {
	metric          metric
	of, over        string
	atLeast, atMost float64
}

func faster(side, than string, times float64) goal {
	return goal{metric: seconds, of: than, over: side, atLeast: times}
}

// line is empty unless the goal's sides were measured.
func (g goal) line(all results) string {
	what := g.of
	value := all.find(g.of).median(g.metric)
	format := g.metric.format
	if g.over != "" {
		divisor := all.find(g.over).median(g.metric)
		if divisor == 0 {
			return ""
		}
		what += " ÷ " + g.over
		value /= divisor
		format = func(ratio float64) string { return fmt.Sprintf("%.2fx", ratio) }
	}
	if value == 0 {
		return ""
	}
	bound, met := "at least "+format(g.atLeast), value >= g.atLeast
	if g.atMost > 0 {
		bound, met = "at most "+format(g.atMost), value <= g.atMost
	}
	verdict := "**no**"
	if met {
		verdict = "yes"
	}
	return fmt.Sprintf("| %s: %s | %s | %s | %s |\n", g.metric, what, format(value), bound, verdict)
}

func table(r row, all results) string {
	text := "\n### " + r.name + "\n\n| Way | Time | Range | Runs | Peak memory | State |\n|---|--:|--:|--:|--:|--:|\n"
	for _, line := range all {
		if line.failed {
			text += "| " + line.name + " | **failed** | | | | |\n"
			continue
		}
		times := line.sorted(seconds)
		text += fmt.Sprintf("| %s | %s | %.2f to %.2f | %d | %s | %s |\n", line.name, seconds.format(line.median(seconds)),
			times[0], times[len(times)-1], len(times), memory.format(line.median(memory)), state.format(line.median(state)))
	}
	var goals string
	for _, g := range r.goals {
		goals += g.line(all)
	}
	if goals != "" {
		text += "\n| Figure | Measured | Goal | Met |\n|---|--:|--:|---|\n" + goals
	}
	return text
}
