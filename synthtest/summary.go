package synthtest

import (
	"cmp"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"
)

// Summary returns the stack as Snapshot shows it: each cluster with its deploy keys, releases and objects, then what
// else the constructs declare, then your own Terraform. It leaves out how fluxstack applies them.
func (s *Stack) Summary() string {
	s.t.Helper()
	entries := s.objectEntries()
	for _, u := range s.plan.units {
		switch {
		case u.Cluster != nil && u.Cluster.Unit == u:
			entries = append(entries, s.clusterEntry(u))
		case u.Release != nil:
			entries = append(entries, s.releaseEntry(u))
		case isDeployKey(u):
			entries = append(entries, s.deployKeyEntry(u))
		}
		if e := s.constructEntry(u); len(e.fields) > 0 {
			entries = append(entries, e)
		}
	}
	slices.SortStableFunc(entries, compareEntries)
	var documents []string
	for _, e := range entries {
		documents = append(documents, s.printEntry(e))
	}
	if rest := s.restOfStack(); rest != "" {
		documents = append(documents, "# Terraform\n"+rest)
	}
	return s.withPlainNames(strings.Join(documents, "---\n"))
}

// rank orders the entries of a cluster.
type rank int

const (
	clusterRank rank = iota
	deployKeyRank
	releaseRank
	constructRank
	objectRank
)

// entry is one YAML document of a summary.
type entry struct {
	// cluster is empty for a construct that is in none.
	cluster string
	rank    rank
	title   string
	// notes go in comments under the title, so that fields can be a whole manifest.
	notes, fields fields
}

func compareEntries(a, b entry) int {
	return cmp.Or(cmp.Compare(a.cluster, b.cluster), cmp.Compare(a.rank, b.rank), cmp.Compare(a.title, b.title))
}

func (s *Stack) printEntry(e entry) string {
	s.t.Helper()
	var text strings.Builder
	text.WriteString("# " + e.title)
	if e.cluster != "" && e.rank != clusterRank {
		text.WriteString(" in " + e.cluster)
	}
	text.WriteString("\n")
	if len(e.notes) > 0 {
		s.print(&text, "# ", e.notes)
	}
	s.print(&text, "", e.fields)
	return text.String()
}

// fields leaves defaults out, so that a new setting changes no snapshot.
type fields map[string]any

// add sets a field, unless the value is zero or empty.
func (f fields) add(key string, value any) {
	v := reflect.ValueOf(value)
	isEmpty := !v.IsValid() || v.IsZero() || (v.Kind() == reflect.Map || v.Kind() == reflect.Slice) && v.Len() == 0
	if !isEmpty {
		f[key] = value
	}
}

// addOff shows that a setting which is on by default is not.
func (f fields) addOff(key string, isOn bool) {
	if !isOn {
		f[key] = false
	}
}

func (f fields) addDuration(key string, duration time.Duration) {
	if duration != 0 {
		f[key] = duration.String()
	}
}

// hidden stands for each secret value.
const hidden = "(secret)"

func hide(values ...map[string]any) map[string]any {
	names := map[string]any{}
	for _, part := range values {
		for name := range part {
			names[name] = hidden
		}
	}
	return names
}

var hashInName = regexp.MustCompile(`_[0-9a-f]{6,10}\b`)

// withPlainNames takes the hashes out of our addresses, where an expression refers to one. A public key gets a
// name of its own, since each engine reads it through another resource.
func (s *Stack) withPlainNames(text string) string {
	names := slices.Collect(maps.Keys(s.plan.document.Locals))
	for _, r := range s.plan.document.Resources {
		names = append(names, r.Name)
	}
	for _, u := range s.plan.units {
		names = append(names, u.Name)
		if isDeployKey(u) {
			text = s.withPublicKeyNamed(text, u)
		}
	}
	hashes := map[string]bool{}
	for _, name := range names {
		hashes[name[max(0, strings.LastIndex(name, "_")):]] = true
	}
	return hashInName.ReplaceAllStringFunc(text, func(hash string) string {
		if hashes[hash] {
			return ""
		}
		return hash
	})
}
