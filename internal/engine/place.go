package engine

import (
	"regexp"

	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/internal/plan/order"
	"github.com/fluxstack/fluxstack/internal/tfdoc"
)

// fieldManager differs from kubectl's own, so that kubectl diff does not offer to remove our annotation.
const fieldManager = "fluxstack"

// Target is a cluster in a stack.
type Target struct {
	Stack, Cluster string
	// RecordNamespace holds the record, and the Helm releases of bundles.
	RecordNamespace string
	// GuardBundles keeps the check on bundles in place after the last one is gone.
	GuardBundles bool
	// SensitiveVariables matches a reference to any of the stack's sensitive variables. It is nil with none.
	SensitiveVariables *regexp.Regexp
	// Elsewhere lists the objects that linked stacks apply, and that this one may have applied before.
	Elsewhere []kube.ID
	// Defined reports whether the stack itself installs a kind.
	Defined func(kube.GroupKind) bool
}

type placement struct {
	Target
	document *tfdoc.Document
	problems problem.List
	record   *tf.Resource
	// revisions holds each Secret's entry in the record, by the Secret's label.
	revisions map[string]expr.Expr
	secrets   []*tf.Resource
}

// Place gives each object its resource. The document holds those, and all that they need. An object of engine
// native gets one that only stands for its place in the order, until Describe has put it in a group.
func Place(target Target, objects []*Object, found order.Result) (*tfdoc.Document, error) {
	p := &placement{Target: target, document: tfdoc.New(), revisions: map[string]expr.Expr{}}
	var bundled []*Object
	for i, o := range objects {
		o.awaited, o.autoscaled, o.tier, o.sensitive = found.Awaited[i], found.Autoscaled[i], found.Tiers[i], target.SensitiveVariables
		if o.Resource != nil {
			continue
		}
		switch o.route() {
		case viaNative:
			o.Resource = &tf.Resource{Block: &tf.Objects{}}
		case viaKubectl:
			p.document.Resources = append(p.document.Resources, applyWithKubectl(p.Cluster, o)...)
		case viaBundle:
			bundled = append(bundled, o)
		case viaKubernetes:
			o.Resource = p.add(o.Label(p.Cluster), p.kubernetesManifest(o))
		case viaOwnRelease:
			o.Resource = p.add(o.Label(p.Cluster), p.ownRelease(o))
		case viaWriteOnlySecret:
			o.Resource = p.writeOnlySecret(o)
		}
	}
	p.bundle(bundled, objects)
	p.recordSecrets()
	p.afterRecordNamespace(objects)
	for _, o := range objects {
		if o.Engine != apply.Native {
			p.document.Forgets = append(p.document.Forgets, FormerAddresses(p.Cluster, o)...)
		}
	}
	for _, edge := range found.Edges {
		from, to := objects[edge.From], objects[edge.To]
		if edge.Strength == order.Declared && from.Resource == to.Resource {
			p.refuse(from, "depends on %s, which Helm applies at the same time; use engine: kubectl or native, or another set", to.ID)
		}
	}
	return p.document, p.problems.Err()
}

func (p *placement) add(name string, block tf.Block, after ...*tf.Resource) *tf.Resource {
	r := &tf.Resource{Name: name, Block: block, After: after}
	p.document.Resources = append(p.document.Resources, r)
	return r
}

func (p *placement) refuse(o *Object, format string, args ...any) {
	p.problems = append(p.problems, o.Problem(format, args...))
}
