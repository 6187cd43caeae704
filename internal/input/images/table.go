// Package images points the images of objects at a mirror, or at another tag or digest.
package images

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/problem"
)

// Table holds replacements, and remembers which have matched. Its zero value is empty.
type Table struct {
	entries []*entry
	// seen holds the names of the images that it was given, as they were written and in full.
	seen map[string]bool
}

type entry struct {
	field, key string
	// prefixes are what the key may mean in full: grafana is an account on Docker Hub, or an official image.
	prefixes []string
	to       reference
	// matched holds full names.
	matched map[string]bool
}

// Add takes the start of an image's name, and its replacement: a name, a tag or digest, or both.
// Its problems, now and in Check, are reported under field.
func (t *Table) Add(field, key, replacement string) error {
	key = strings.TrimSuffix(key, "/")
	from, validKey := parse(key)
	to, valid := parse(strings.TrimSuffix(replacement, "/"))
	isRegistry := !strings.Contains(key, "/") && isHost(key)
	switch {
	case expr.Deferred(key):
		return errors.New("the key must be known at synthesis")
	case !validKey || from.version != "" && !from.mayBeHostAndPort():
		return errors.New("the key must be an image's name or its first parts, with no tag, such as quay.io/prometheus")
	case !valid:
		return errors.New(`must be a name, a tag or both, such as mirror.example.com/k8s, ":1.2" or "shop/web@sha256:…"`)
	case to.mayBeHostAndPort() && (isRegistry || isHost(to.name)):
		to = reference{name: to.name + to.version}
	}
	e := &entry{field: field, key: key, prefixes: prefixesOf(key), to: to, matched: map[string]bool{}}
	for _, earlier := range t.entries {
		if slices.ContainsFunc(e.prefixes, func(p string) bool { return slices.Contains(earlier.prefixes, p) }) {
			return fmt.Errorf("names the same images as %s; keep one", earlier.key)
		}
	}
	t.entries = append(t.entries, e)
	return nil
}

func prefixesOf(key string) []string {
	first, _, hasPath := strings.Cut(key, "/")
	switch whole := (reference{name: key}).fullName(); {
	case !isHost(first):
		return []string{whole, hub + "/" + key}
	case hasPath:
		return []string{whole, withOneHub(key)}
	}
	return []string{withOneHub(key)}
}

// replace takes the name from the longest prefix that gives one, and the tag likewise, so that to set one image's
// tag does not take it off the mirror.
func (t *Table) replace(image reference) reference {
	if first, _, _ := strings.Cut(image.name, "/"); expr.Deferred(first) {
		return image
	}
	full := image.fullName()
	if t.seen == nil {
		t.seen = map[string]bool{}
	}
	t.seen[image.name], t.seen[full] = true, true
	nameFrom, versionFrom := 0, 0
	for _, e := range t.entries {
		for _, prefix := range e.prefixes {
			if !strings.HasPrefix(full+"/", prefix+"/") {
				continue
			}
			e.matched[full] = true
			if e.to.name != "" && len(prefix) > nameFrom {
				image.name, nameFrom = e.to.name+full[len(prefix):], len(prefix)
			}
			if e.to.version != "" && len(prefix) > versionFrom {
				image.version, versionFrom = e.to.version, len(prefix)
			}
		}
	}
	return image
}

// Check refuses each entry that has matched no image, or has given one digest to several.
func (t *Table) Check() (problems problem.List) {
	for _, e := range t.entries {
		switch {
		case len(e.matched) == 0:
			problems.Field(e.field, "matches no image%s", problem.Suggest(e.key, t.prefixesSeen()))
		case len(e.matched) > 1 && strings.Contains(e.to.version, "@"):
			problems.Field(e.field, "gives one digest to %s; write an entry for each",
				strings.Join(slices.Sorted(maps.Keys(e.matched)), " and "))
		}
	}
	return problems
}

func (t *Table) prefixesSeen() (prefixes []string) {
	for name := range t.seen {
		parts := strings.Split(name, "/")
		for i := range parts {
			prefixes = append(prefixes, strings.Join(parts[:i+1], "/"))
		}
	}
	return slices.DeleteFunc(prefixes, expr.Deferred)
}
