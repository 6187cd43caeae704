package engine

import (
	"fmt"
	"regexp"

	"golang.org/x/text/unicode/norm"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/jsondata"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/internal/tfdoc"
)

var listIndex = regexp.MustCompile(`\.(\d+)\b`)

func (p *placement) kubernetesManifest(o *Object) *tf.KubernetesManifest {
	switch {
	case p.Defined(o.GroupKind):
		p.refuse(o, "engine kubernetes cannot plan a kind that the same stack installs; use engine: kubectl or native")
	case jsondata.AnyString(map[string]any(o.Body), func(s string) bool { return !norm.NFC.IsNormalString(s) }):
		p.refuse(o, "holds Unicode text that Terraform would normalize under engine kubernetes; use engine: kubectl or native")
	case jsondata.AnyString(map[string]any(o.Body), o.hides):
		p.refuse(o, "holds a token or a sensitive variable, which engine kubernetes would print in plans; use engine: kubectl or native")
	}
	manifest, computed := withServerFields(o, kube.Canonical(&o.Object.Object))
	block := &tf.KubernetesManifest{
		// The provider fails when the server's answer differs from what it sent.
		Manifest:     withTemplateMark(o, manifest),
		FieldManager: tf.FieldManager{Name: fieldManager, ForceConflicts: true},
		Wait:         p.manifestWait(o),
	}
	if computed = append(computed, filledByOthers(o)...); computed != nil {
		block.ComputedFields = []string{"metadata.labels", "metadata.annotations"}
		for _, field := range computed {
			block.ComputedFields = append(block.ComputedFields, listIndex.ReplaceAllString(field, "[$1]"))
		}
	}
	if !o.SingleVersion() {
		block.Lifecycle = keepAPIVersion(o, addressOf(block, p.Cluster, o.ID))
	}
	if o.Timeout > 0 {
		block.Timeouts = &tf.ManifestTimeouts{Create: o.Timeout.String(), Update: o.Timeout.String()}
	}
	if o.Adopt {
		id := fmt.Sprintf("apiVersion=%s,kind=%s,name=%s", o.Body.String("apiVersion"), o.Kind, o.Name)
		if o.Namespace != "" {
			id += ",namespace=" + o.Namespace
		}
		p.document.Imports = append(p.document.Imports, tfdoc.Import{To: addressOf(block, p.Cluster, o.ID), ID: id})
	}
	return block
}

// keepAPIVersion stops a plan in which the provider would replace an object for its new apiVersion. The change is
// ignored, so the plan holds the version in state, and the condition can compare the two.
func keepAPIVersion(o *Object, address string) *tf.Lifecycle {
	return &tf.Lifecycle{
		IgnoreChanges: []string{"manifest.apiVersion"},
		Postcondition: []tf.Condition{{
			Condition: expr.Value("self.manifest.apiVersion == %s", expr.Quote(o.Body.String("apiVersion"))),
			ErrorMessage: o.Problem("has a new apiVersion, for which engine kubernetes would delete it and make it again; "+
				"use engine: native, or give it a rule with adopt: true and run terraform state rm %s", address).Error(),
		}},
	}
}

// TemplateMark starts the name of an annotation whose value is null, and which the provider therefore never sends.
const TemplateMark = "fluxstack/template-"

// withTemplateMark makes the declared annotations change with the pod template. Only then does the provider let the
// live ones change, as the cluster's count of revisions does in each rollout.
func withTemplateMark(o *Object, manifest kube.Map) kube.Map {
	if o.GroupKind != kube.Deployment && o.GroupKind != kube.DaemonSet {
		return manifest
	}
	digest := expr.Digest(expr.JSON(manifest.Get("spec", "template")), 8)
	return manifest.With(nil, "metadata", "annotations", TemplateMark+digest)
}

func (p *placement) manifestWait(o *Object) *tf.ManifestWait {
	conditions := append(readyCondition(o), o.registryWait().Conditions...)
	switch {
	case conditions != nil && o.registryWait().Fields != nil:
		p.refuse(o, "engine kubernetes waits for conditions or for fields, not both; use engine: kubectl or native")
	case conditions != nil:
		return &tf.ManifestWait{Conditions: conditions}
	case o.registryWait().Fields != nil:
		fields := map[string]string{}
		for _, field := range o.registryWait().Fields {
			fields[field.Key] = "^" + quoteMeta(field.Value) + "$"
		}
		return &tf.ManifestWait{Fields: fields}
	case rollsOut(o):
		return &tf.ManifestWait{Rollout: true}
	}
	return nil
}

// quoteMeta is regexp.QuoteMeta for text of which Terraform knows a part.
func quoteMeta(text string) string {
	if !expr.Deferred(text) {
		return regexp.QuoteMeta(text)
	}
	return expr.Ref("replace(%s, %s, %s)", expr.Quote(text), expr.Quote(`/[[:punct:]]/`), expr.Quote(`\$0`))
}
