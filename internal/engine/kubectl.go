package engine

import (
	"maps"
	"slices"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/jsondata"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
)

// RevisionPrefix starts the key of an annotation that ends in a hash of the object.
//
// The provider saves an update to state even when the server rejects it, and compares only the fields that
// the live object has. A key that the live object lacks is the one difference it then still sees.
const RevisionPrefix = "fluxstack/"

const revisionDigits = 8

// applyWithKubectl sets and returns an object's resource, and then its waiter if it needs one.
func applyWithKubectl(cluster string, o *Object) []*tf.Resource {
	block, revision := kubectlManifest(o)
	o.Resource = &tf.Resource{Name: o.Label(cluster), Block: block}
	if block.WaitFor == nil || !o.needsWaiter() {
		return []*tf.Resource{o.Resource}
	}
	o.Waiter = waiter(o, revision)
	return []*tf.Resource{o.Resource, o.Waiter}
}

func kubectlManifest(o *Object) (block *tf.KubectlManifest, revision string) {
	// The key is put in by replacement, since encoding a large CRD twice costs more.
	const slot = RevisionPrefix + "\x00"
	body := expr.JSON(map[string]any(o.Body.With("", "metadata", "annotations", slot)))
	revision = expr.Digest(body, revisionDigits)
	block = &tf.KubectlManifest{
		Body:            strings.Replace(body, expr.JSON(slot)+`:""`, `"`+RevisionPrefix+revision+`":""`, 1),
		ServerSideApply: true,
		ForceConflicts:  true,
		FieldManager:    fieldManager,
		ApplyOnly:       o.Kept(),
		IgnoreFields:    slices.Concat(o.IgnoreDrift, filledByOthers(o)),
		WaitFor:         waitFor(o),
	}
	if !o.Kept() && (!o.Builtin() || o.HoldsOthers()) {
		// Finalizers need their controller, which is deleted next.
		block.WaitForDeletion, block.DeleteCascade = true, "Background"
	}
	if o.Timeout > 0 && block.WaitFor != nil {
		block.Timeouts = &tf.Timeouts{Create: o.Timeout.String()}
	}
	if o.hides(body) {
		block.SensitiveFields = hiddenFields(o, o.Body, "")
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
func isNamespaced(o *Object) tf.Condition {
	return tf.Condition{
		Condition: expr.Value(`strcontains(self.id, "/namespaces/")`),
		ErrorMessage: o.Problem("is cluster-scoped, and engine kubectl would delete it if its namespace changed; "+
			"keep that namespace for one apply, and add scopes: {%s: Cluster} to the set", o.GroupKind).Error(),
	}
}

// filledByOthers lists the fields that installs leave blank for a controller, so that it is not taken for drift.
func filledByOthers(o *Object) []string {
	if o.GroupKind == kube.Secret {
		return []string{"data"}
	}
	return o.StandInBundles()
}

// hiddenFields lists the smallest fields that hold what may be sensitive and that the provider can mask in
// a plan. It follows neither lists nor keys with dots.
func hiddenFields(o *Object, fields kube.Map, prefix string) (paths []string) {
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if !o.hides(key) && !jsondata.AnyString(fields[key], o.hides) {
			continue
		}
		switch {
		case strings.Contains(key, ".") || expr.Deferred(key):
			return []string{strings.TrimSuffix(prefix, ".")}
		case fields.Map(key) != nil:
			paths = append(paths, hiddenFields(o, fields.Map(key), prefix+key+".")...)
		default:
			paths = append(paths, prefix+key)
		}
	}
	return paths
}
