package engine

import (
	"fmt"
	"regexp"

	"golang.org/x/text/unicode/norm"

	"github.com/fluxstack/fluxstack/internal/expr"
	"github.com/fluxstack/fluxstack/internal/kube"
	"github.com/fluxstack/fluxstack/internal/tf"
	"github.com/fluxstack/fluxstack/internal/yamldoc"
)

var listIndex = regexp.MustCompile(`\.(\d+)\b`)

func (p *placement) kubernetesManifest(o *Object) *tf.KubernetesManifest {
	switch {
	case p.Defined(o.GroupKind):
		p.refuse(o, "engine kubernetes cannot plan a kind that the same stack installs; use engine: kubectl")
	case yamldoc.AnyString(map[string]any(o.Body), func(s string) bool { return !norm.NFC.IsNormalString(s) }):
		p.refuse(o, "holds Unicode text that Terraform would normalize under engine kubernetes; use engine: kubectl")
	case yamldoc.AnyString(map[string]any(o.Body), o.hides):
		p.refuse(o, "holds a token or a sensitive variable, which engine kubernetes would print in plans; use engine: kubectl")
	}
	block := &tf.KubernetesManifest{
		// The provider fails when the server's answer differs from what it sent.
		Manifest:     withTemplateMark(o, kube.Canonical(&o.Object)),
		FieldManager: tf.FieldManager{Name: fieldManager, ForceConflicts: true},
		Wait:         p.manifestWait(o),
	}
	if filled := filledByOthers(o); filled != nil {
		block.ComputedFields = []string{"metadata.labels", "metadata.annotations"}
		for _, field := range filled {
			block.ComputedFields = append(block.ComputedFields, listIndex.ReplaceAllString(field, "[$1]"))
		}
	}
	if o.Timeout > 0 {
		block.Timeouts = &tf.ManifestTimeouts{Create: o.Timeout.String(), Update: o.Timeout.String()}
	}
	if o.Adopt {
		id := fmt.Sprintf("apiVersion=%s,kind=%s,name=%s", o.Body.String("apiVersion"), o.Kind, o.Name)
		if o.Namespace != "" {
			id += ",namespace=" + o.Namespace
		}
		p.document.Imports = append(p.document.Imports, tf.Import{To: block.Type() + "." + o.Label(p.Cluster), ID: id})
	}
	return block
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
	conditions := append(readyCondition(o), o.WaitFor.Conditions...)
	switch {
	case conditions != nil && o.WaitFor.Fields != nil:
		p.refuse(o, "engine kubernetes waits for conditions or for fields, not both; use engine: kubectl")
	case conditions != nil:
		return &tf.ManifestWait{Conditions: conditions}
	case o.WaitFor.Fields != nil:
		fields := map[string]string{}
		for _, field := range o.WaitFor.Fields {
			fields[field.Key] = "^" + regexp.QuoteMeta(field.Value) + "$"
		}
		return &tf.ManifestWait{Fields: fields}
	case rollsOut(o):
		return &tf.ManifestWait{Rollout: true}
	}
	return nil
}
