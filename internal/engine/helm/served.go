package helm

import (
	"fmt"
	"slices"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/internal/engine"
)

// Helm can neither upgrade nor uninstall a release that holds an apiVersion which the cluster no longer serves.
// So the record lists the versions that the bundles hold, and a plan in which a CRD drops one of them is stopped.

const (
	unservedVersions = `[for held in distinct(flatten([for stage in ["before_versions", "after_versions"] : ` +
		`jsondecode(nonsensitive(sensitive(try(%[1]s.data[stage], "[]"))))])) : ` +
		`held if !contains(try(%[2]s.served[split(" ", held)[0]], [held]), held)]`

	unservedMessage = "Nothing was changed, because a CRD would stop serving %s, which a Helm bundle still holds. " +
		"Helm could then neither upgrade nor uninstall it. " +
		"Keep serving that version for one apply, in which its resources take their new apiVersion or go."
)

func versionedKind(kind kube.GroupKind, version string) string { return kind.String() + " " + version }

// listVersions fills in the versions that the bundles hold, and those that the stack's CRDs serve.
func (e Engine) listVersions(in *inventory) {
	in.Served = map[string][]string{}
	for _, o := range e.Objects {
		// What only Terraform knows cannot go in the inventory's file.
		if o.GroupKind == kube.Definition && !slices.ContainsFunc(o.Body.Maps("spec", "versions"), hasDeferredName) {
			in.Served[o.Defines().String()] = servedBy(o)
		}
	}
	for _, it := range in.items {
		if it.Builtin() {
			continue
		}
		held := versionedKind(it.GroupKind, it.Version())
		if served, defined := in.Served[it.GroupKind.String()]; defined && !slices.Contains(served, held) {
			e.Out.Refuse(it.Object, "its CRD does not serve the version %s; change its apiVersion", it.Version())
		}
		in.Versions = append(in.Versions, held)
	}
	slices.Sort(in.Versions)
	in.Versions = slices.Compact(in.Versions)
}

func hasDeferredName(version kube.Map) bool { return expr.Deferred(version.String("name")) }

func servedBy(definition *engine.Object) []string {
	served := []string{}
	for _, version := range definition.Body.Maps("spec", "versions") {
		if version["served"] != false {
			served = append(served, versionedKind(definition.Defines(), version.String("name")))
		}
	}
	return served
}

// stillServed takes the name of the local value that holds the inventory.
func (e Engine) stillServed(bundles expr.Expr) tf.Condition {
	unserved := bundles + "_unserved"
	e.Out.Locals[string(unserved)] = expr.Value(unservedVersions, expr.Expr(e.ReadRecord().Address()), "local."+bundles)
	return tf.Condition{
		Condition:    expr.Value("length(local.%s) == 0", unserved),
		ErrorMessage: fmt.Sprintf(unservedMessage, expr.Ref(`join(", ", local.%s)`, unserved)),
	}
}
