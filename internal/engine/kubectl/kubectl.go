// Package kubectl is engine kubectl: a kubectl_manifest for each object, and another for each wait.
package kubectl

import (
	"maps"
	"slices"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/jsondata"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/internal/engine"
	"github.com/fluxstack/fluxstack/internal/engine/registry"
)

// revisionPrefix starts the key of an annotation that ends in a hash of the object.
//
// The provider saves an update to state even when the server rejects it, and compares only the fields that
// the live object has. A key that the live object lacks is the one difference it then still sees.
const revisionPrefix = "fluxstack/"

const revisionDigits = 8

// Engine implements engine.Engine.
type Engine struct{ *registry.Shared }

func (e Engine) Place(objects []*engine.Object) map[*engine.Object]engine.Placed {
	return e.PlaceEach(objects, e.place)
}

func (e Engine) place(o *engine.Object) engine.Placed {
	block, revision := e.manifest(o)
	placed := engine.Placed{Resource: e.Out.Add(o.Label(e.Name), block)}
	if block.WaitFor != nil && needsWaiter(o) {
		placed.Waiter = e.Out.Add(placed.Resource.Name+waiterSuffix, waiter(o, placed.Resource, revision), placed.Resource)
	}
	return placed
}

func (e Engine) Addresses(o *engine.Object) []string {
	address := e.Address(&Manifest{}, o)
	addresses := append(e.Shared.Addresses(o), address)
	// A waiter deletes nothing, but its end would read as the deletion of its object.
	if o.RollsOut() || o.Engine == apply.Native && (!o.Wait.IsZero() || o.Awaited) {
		addresses = append(addresses, address+waiterSuffix)
	}
	return addresses
}

func (e Engine) manifest(o *engine.Object) (block *Manifest, revision string) {
	// The key is put in by replacement, since encoding a large CRD twice costs more.
	const slot = revisionPrefix + "\x00"
	body := expr.JSON(map[string]any(o.Body.With("", "metadata", "annotations", slot)))
	revision = expr.Digest(body, revisionDigits)
	block = &Manifest{
		Body:            strings.Replace(body, expr.JSON(slot)+`:""`, `"`+revisionPrefix+revision+`":""`, 1),
		ServerSideApply: true,
		ForceConflicts:  true,
		FieldManager:    registry.FieldManager,
		ApplyOnly:       o.Kept(),
		IgnoreFields:    slices.Concat(o.IgnoreDrift, registry.FilledByOthers(o)),
		WaitFor:         waitFor(o),
	}
	if !o.Kept() && (!o.Builtin() || o.HoldsOthers()) {
		// Finalizers need their controller, which is deleted next.
		block.WaitForDeletion, block.DeleteCascade = true, "Background"
	}
	if o.Timeout > 0 && block.WaitFor != nil {
		block.Timeouts = &Timeouts{Create: o.Timeout.String()}
	}
	if e.Hides(body) {
		block.SensitiveFields = e.hiddenFields(o.Body, "")
	}
	if !o.SingleVersion() && !o.Options.PinnedVersion {
		// The provider would otherwise delete and recreate the object when its apiVersion changes.
		block.Lifecycle = &tf.Lifecycle{IgnoreChanges: []string{"api_version"}}
		if !o.Builtin() {
			block.Lifecycle.IgnoreChanges = append(block.Lifecycle.IgnoreChanges, "namespace")
		}
		if o.Namespace != "" && o.FormerID.Name != "" {
			block.Lifecycle.Postcondition = []tf.Condition{isNamespaced(o)}
		}
	}
	return block, revision
}

// isNamespaced has the server settle a scope that synthesis cannot know. A namespace is part of the address, so on a
// cluster-scoped object a new one would delete the object. The provider makes its id from the server's answer.
func isNamespaced(o *engine.Object) tf.Condition {
	return tf.Condition{
		Condition: expr.Value(`strcontains(self.id, "/namespaces/")`),
		ErrorMessage: o.Problem("is cluster-scoped, and engine kubectl would delete it if its namespace changed; "+
			"keep that namespace for one apply, and add scopes: {%s: Cluster} to the set", o.GroupKind).Error(),
	}
}

// hiddenFields lists the smallest fields that hold what may be sensitive and that the provider can mask in
// a plan. It follows neither lists nor keys with dots.
func (e Engine) hiddenFields(fields kube.Map, prefix string) (paths []string) {
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if !e.Hides(key) && !jsondata.AnyString(fields[key], e.Hides) {
			continue
		}
		switch {
		case strings.Contains(key, ".") || expr.Deferred(key):
			return []string{strings.TrimSuffix(prefix, ".")}
		case fields.Map(key) != nil:
			paths = append(paths, e.hiddenFields(fields.Map(key), prefix+key+".")...)
		default:
			paths = append(paths, prefix+key)
		}
	}
	return paths
}
