package reconcile

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"github.com/fluxstack/fluxstack/internal/provider/api"
	"github.com/fluxstack/fluxstack/internal/provider/wire"
)

// State is what Terraform stores for one group. Both maps are by the objects' keys.
type State struct {
	// Views holds the text that plans compare.
	Views   map[string]string
	Records Records
}

// Records is what is known of objects beyond their views. Users' state holds it: later versions must read it.
type Records map[string]Record

// Record describes an object as it was last applied.
type Record struct {
	APIVersion string    `json:"apiVersion"`
	UID        types.UID `json:"uid,omitempty"`
	// Digest is that of the declaration. It does not cover a Secret's values.
	Digest string `json:"digest,omitempty"`
	// Version is the contentVersion at which the object matched the declaration.
	Version string `json:"version,omitempty"`
	// Written is the time of our last write, by the server's clock.
	Written string `json:"written,omitempty"`
	Owners  Owners `json:"owners,omitzero"`
	// Defines is the kind that a CRD defines.
	Defines string `json:"defines,omitempty"`

	wire.Edges
	// Servers lists the releases, and the user's own resources, that come before the object.
	Servers []string     `json:"servers,omitempty"`
	Keep    bool         `json:"keep,omitempty"`
	Timeout wire.Timeout `json:"timeout,omitempty"`

	// Values fill the slots when Terraform refreshes, as it then passes no configuration.
	Values []Value `json:"values,omitempty"`
	// SecretKeys names a Secret's values.
	SecretKeys []string `json:"secretKeys,omitempty"`
	// Followed holds the last write to each followed object that a prompt has covered.
	Followed map[string]string `json:"followed,omitempty"`
	// Ran says that a self-deleting Job has been started.
	Ran bool `json:"ran,omitempty"`

	// Drifted says that an apply would change the object.
	Drifted bool `json:"drifted,omitempty"`
	// Unfinished says why the object is to be applied again, whatever its fields are. Only success clears it.
	Unfinished string `json:"unfinished,omitempty"`
	// Note says what the last refresh found that no field shows.
	Note string `json:"note,omitempty"`
}

func (r Record) ref(key string) api.Ref {
	return api.Ref{ID: wire.ParseKey(key, r.APIVersion), APIVersion: r.APIVersion}
}

// exists is false for an object that is absent, or that we have yet to adopt.
func (r Record) exists() bool { return r.UID != "" || r.Ran }

// isLive reports whether an object in the cluster is the very one that was applied. The inventory knows no uids, but
// no copy of an object has both the stack's mark and our field manager.
func (r Record) isLive(live *api.Metadata) bool {
	if live == nil || r.UID != "" {
		return live != nil && live.UID == r.UID
	}
	return r.Owners.Stack != "" && r.Owners.holds(live) && ourEntry(live).Manager != ""
}

// Ready is the status of a group that needs nothing.
const Ready = "ready"

// Status has a line for each object that stays in the plan for a reason that its fields do not show.
func (r Records) Status() string {
	var lines []string
	for _, key := range slices.Sorted(maps.Keys(r)) {
		for _, text := range []string{r[key].Unfinished, r[key].Note} {
			if text != "" {
				lines = append(lines, key+": "+text)
			}
		}
	}
	if lines == nil {
		return Ready
	}
	return strings.Join(lines, "\n")
}

// Hidden names each value that the views leave out.
func (s State) Hidden() []string {
	var names []string
	for key := range s.Views {
		names = append(names, hiddenNames(key, s.Records[key].SecretKeys, s.Records[key].Values)...)
	}
	return names
}

func hiddenNames(key string, secretKeys []string, values []Value) (names []string) {
	for _, name := range secretKeys {
		names = append(names, secretValueName(key, name))
	}
	if slices.ContainsFunc(values, func(v Value) bool { return v.Sensitive }) {
		names = append(names, key)
	}
	return names
}

func secretValueName(key, name string) string { return key + ": " + name }

// Failure is what went wrong with one object or, with no key, with the cluster.
type Failure struct {
	Key, Position string
	Err           error
}

var errUnknownConnection = errors.New("the connection is not known until the apply")

func firstLine(err error) string {
	line, _, _ := strings.Cut(err.Error(), "\n")
	return line
}
