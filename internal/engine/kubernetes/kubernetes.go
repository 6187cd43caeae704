// Package kubernetes is engine kubernetes: a kubernetes_manifest for each object that the provider can manage.
package kubernetes

import (
	"fmt"
	"regexp"
	"slices"

	"golang.org/x/text/unicode/norm"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/jsondata"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/internal/engine"
	"github.com/fluxstack/fluxstack/internal/engine/registry"
	"github.com/fluxstack/fluxstack/internal/tfdoc"
)

var listIndex = regexp.MustCompile(`\.(\d+)\b`)

// Engine implements engine.Engine.
type Engine struct{ *registry.Shared }

func (e Engine) Place(objects []*engine.Object) map[*engine.Object]engine.Placed {
	return e.PlaceEach(objects, e.place)
}

func (e Engine) place(o *engine.Object) engine.Placed {
	if o.BlankKeys() != nil && !o.Keep {
		e.Out.Refuse(o, "has empty keys, whose later values engine kubernetes would copy to state or blank again; "+
			"use engine: native, or give it a rule with leaveFields for its data or stringData")
	}
	// kubernetes_manifest cannot leave an object behind. It also copies the live one to state, and fails if a list has grown.
	if o.HoldsOthers() || o.Keep || o.GroupKind == kube.Secret || growsOnAdmission(o) {
		return e.OwnRelease(o)
	}
	e.check(o)
	return engine.Placed{Resource: e.Out.Add(o.Label(e.Name), e.manifest(o)), Unadoptable: !o.Adopt}
}

func (e Engine) Addresses(o *engine.Object) []string {
	return append(e.Shared.Addresses(o), e.Address(&Manifest{}, o))
}

// growsOnAdmission is true of a Pod that sets a list to which the server adds its token's volume or its tolerations.
func growsOnAdmission(o *engine.Object) bool {
	spec := o.Body.Map("spec")
	getsVolume := len(spec.Maps("volumes")) > 0 && spec["automountServiceAccountToken"] != false
	return o.GroupKind == kube.Pod && (getsVolume || len(spec.Maps("tolerations")) > 0)
}

func (e Engine) check(o *engine.Object) {
	const useAnother = "; use engine: kubectl or native"
	wait := registry.WaitOf(o)
	isPattern := func(field tf.FieldMatch) bool { return field.ValueType == "regex" }
	switch {
	case e.Defined(o.GroupKind):
		e.Out.Refuse(o, "engine kubernetes cannot plan a kind that the same stack installs"+useAnother)
	case jsondata.AnyString(map[string]any(o.Body), func(s string) bool { return !norm.NFC.IsNormalString(s) }):
		e.Out.Refuse(o, "holds Unicode text that Terraform would normalize under engine kubernetes"+useAnother)
	case jsondata.AnyString(map[string]any(o.Body), e.Hides):
		e.Out.Refuse(o, "holds a token or a sensitive variable, which engine kubernetes would print in plans"+useAnother)
	case wait.Conditions != nil && wait.Fields != nil:
		e.Out.Refuse(o, "engine kubernetes waits for conditions or for fields, not both"+useAnother)
	case slices.ContainsFunc(wait.Fields, isPattern), o.RegistryWait != nil && o.RegistryWait.Annotations != nil:
		e.Out.Refuse(o, "engine kubernetes takes no RegistryWait with patterns or annotations"+useAnother)
	case e.MadeInStack:
		e.Out.Refuse(o, "engine kubernetes needs the cluster at plan time, but the cluster depends on this stack; "+
			"use engine: kubectl")
	}
}

func (e Engine) manifest(o *engine.Object) *Manifest {
	manifest, computed := withServerFields(o, kube.Canonical(&o.Object.Object))
	block := &Manifest{
		// The provider fails when the server's answer differs from what it sent.
		Manifest:     withTemplateMark(o, manifest),
		FieldManager: FieldManager{Name: registry.FieldManager, ForceConflicts: true},
		Wait:         waitFor(o),
	}
	computed = append(computed, registry.FilledByOthers(o)...)
	if computed != nil {
		block.ComputedFields = []string{"metadata.labels", "metadata.annotations"}
		for _, field := range computed {
			block.ComputedFields = append(block.ComputedFields, listIndex.ReplaceAllString(field, "[$1]"))
		}
	}
	if !o.SingleVersion() {
		block.Lifecycle = keepAPIVersion(o, e.Address(block, o))
	}
	if o.Timeout > 0 {
		block.Timeouts = &Timeouts{Create: o.Timeout.String(), Update: o.Timeout.String()}
	}
	if o.Adopt {
		id := fmt.Sprintf("apiVersion=%s,kind=%s,name=%s", o.Body.String("apiVersion"), o.Kind, o.Name)
		if o.Namespace != "" {
			id += ",namespace=" + o.Namespace
		}
		e.Out.Imports = append(e.Out.Imports, tfdoc.Import{To: e.Address(block, o), ID: id})
	}
	return block
}

// keepAPIVersion stops a plan in which the provider would replace an object for its new apiVersion. The change is
// ignored, so the plan holds the version in state, and the condition can compare the two.
func keepAPIVersion(o *engine.Object, address string) *tf.Lifecycle {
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
func withTemplateMark(o *engine.Object, manifest kube.Map) kube.Map {
	if o.GroupKind != kube.Deployment && o.GroupKind != kube.DaemonSet {
		return manifest
	}
	digest := expr.Digest(expr.JSON(manifest.Get("spec", "template")), 8)
	return manifest.With(nil, "metadata", "annotations", TemplateMark+digest)
}

func waitFor(o *engine.Object) *Wait {
	wait := registry.WaitOf(o)
	switch {
	case wait.Conditions != nil:
		return &Wait{Conditions: wait.Conditions}
	case wait.Fields != nil:
		fields := map[string]string{}
		for _, field := range wait.Fields {
			fields[field.Key] = "^" + quoteMeta(field.Value) + "$"
		}
		return &Wait{Fields: fields}
	case o.AwaitsRollout():
		return &Wait{Rollout: true}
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
