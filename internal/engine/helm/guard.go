package helm

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/internal/engine/registry"
	"github.com/fluxstack/fluxstack/internal/tfdoc"
)

// Helm deletes an object that leaves a release, even if the stack now applies it some other way. The guard
// compares the bundles with what the record says they held, and stops such a plan.

// maxBundled is what fits in the record.
const maxBundled = 50_000

// inventory lists objects by group, as short hashes with spaces between them.
type inventory struct {
	Members map[string]string `json:"members"`
	// Deletable is the members that Helm may delete.
	Deletable map[string]string `json:"deletable"`
	// Outgrown lists the groups whose releases are let go without an uninstall.
	Outgrown []string `json:"outgrown"`
	All      string   `json:"all"`
	// Versions lists the types of the custom resources, as "Kind.group version".
	Versions []string `json:"versions,omitempty"`
	// Served holds the same for each kind that the stack defines: all that its CRD serves.
	Served map[string][]string `json:"served,omitempty"`

	items []registry.Item
}

func newInventory() *inventory {
	return &inventory{Members: map[string]string{}, Deletable: map[string]string{}, Outgrown: []string{}}
}

func shortHash(id kube.ID) string {
	digest := id.Digest("")
	return base64.RawURLEncoding.EncodeToString(digest[:6])
}

func (in *inventory) add(g group, items []registry.Item) {
	var members, deletable []string
	for _, it := range items {
		hash := shortHash(it.ID)
		members = append(members, hash)
		if !it.Stays {
			deletable = append(deletable, hash)
		}
	}
	in.items = append(in.items, items...)
	in.Members[g.String()] = strings.Join(members, " ")
	if deletable != nil {
		in.Deletable[g.String()] = strings.Join(deletable, " ")
	}
}

// GuardAlias names the provider block whose absence stops a plan that drops the guard with the last bundle.
func GuardAlias(cluster string) string { return cluster + "_add_bundles_to_keepProviders" }

const (
	// For each stage in the record, the groups that lose an object which the stack still has, or that are let
	// go while one of their objects should be deleted.
	endangeredGroups = `distinct(flatten([for stage in ["before", "after"] : [for group, gone in {` +
		`for group, held in jsondecode(nonsensitive(sensitive(try(%[1]s.data[stage], "{}")))) : ` +
		`group => setsubtract(split(" ", held), split(" ", lookup(%[2]s.members, group, ""))) ` +
		`if held != lookup(%[2]s.deletable, group, "")` +
		`} : group if length(contains(%[2]s.outgrown, group) ? ` +
		`setsubtract(gone, split(" ", %[2]s.all)) : setintersection(gone, split(" ", %[2]s.all))) > 0]]))`

	guardMessage = "Nothing was changed, because objects would be lost or left behind by the Helm bundle %s. " +
		"If you renamed the set, set bundle to the old name. " +
		"If objects move to another set or engine, undo that, " +
		"apply once with handOver: true on their old set, and move them then. " +
		"If the set shrank, set parts to the number in brackets. If it grew, apply its removals first."
)

func (e Engine) guard(in *inventory, releases []*tf.Resource) {
	if len(in.items) > maxBundled {
		e.Out.Refuse(in.items[maxBundled].Object,
			"a cluster takes at most %d objects through engine helm in one stack; use several stacks", maxBundled)
	}
	var hashes []string
	for _, o := range e.Objects {
		hashes = append(hashes, shortHash(o.ID))
	}
	for _, id := range e.Foreign.Linked {
		hashes = append(hashes, shortHash(id))
	}
	slices.Sort(hashes)
	in.All = strings.Join(hashes, " ")
	e.listVersions(in)
	content, _ := json.Marshal(in) // strings only
	bundles, endangered := expr.Expr(e.Name+"_bundles"), expr.Expr(e.Name+"_bundles_in_danger")
	file := e.Out.AddFile(string(bundles)+".json", tfdoc.File{Content: content})
	e.Out.Locals[string(bundles)] = expr.Value("jsondecode(file(%s))", expr.Quote(file))
	e.Out.Locals[string(endangered)] = expr.Value(endangeredGroups, expr.Expr(e.ReadRecord().Address()), "local."+bundles)

	// An apply may stop half way, so the record holds both what was about to be and what last was.
	stage := func(name expr.Expr) expr.Expr {
		if in.Versions == nil {
			return expr.New("{%s = jsonencode(local.%s.deletable)}", name, bundles)
		}
		return expr.New("{%s = jsonencode(local.%s.deletable), %[1]s_versions = jsonencode(local.%[2]s.versions)}", name,
			bundles)
	}
	before := e.WriteRecord("before", stage("before"))
	conditions := []tf.Condition{{
		Condition:    expr.Value("length(local.%s) == 0", endangered),
		ErrorMessage: fmt.Sprintf(guardMessage, expr.Ref(`join(", ", local.%s)`, endangered)),
	}}
	if len(in.Served) > 0 {
		conditions = append(conditions, e.stillServed(bundles))
	}
	before.Block.Common().Lifecycle = &tf.Lifecycle{Precondition: conditions}
	for _, release := range releases {
		release.After = append(release.After, before)
	}
	e.WriteRecord("after", stage("after"), append(releases, before)...)

	sentinel := e.Out.Declare(tf.Provider{Alias: GuardAlias(e.Name), Config: tf.BuiltinProvider{}})
	if len(in.Deletable) > 0 {
		e.Out.Add(registry.RecordKind.Named("", "guard").Label(e.Name), &tf.Trigger{Meta: tf.Meta{Provider: sentinel}})
	}
}
