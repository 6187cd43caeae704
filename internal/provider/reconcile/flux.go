package reconcile

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/internal/provider/api"
)

// An object that both the stack and Flux's repository declare is the stack's. It carries kube.FluxMark for as long
// as the stack declares it, so Flux neither rewrites nor prunes it.

// markManager writes the mark on objects that we do not apply.
const markManager = "fluxstack-mark"

func hasFluxMark(live metav1.Object) bool {
	return live.GetAnnotations()[kube.FluxMark] == kube.FluxMarkValue ||
		live.GetLabels()[kube.FluxMark] == kube.FluxMarkValue
}

// getsFluxMark is false for a declaration with a value of its own, such as "enabled" to share the object with Flux.
func (d desired) getsFluxMark() bool {
	if !bytes.Contains(d.Template, []byte(kube.FluxMark)) {
		return true
	}
	spec, _ := d.decode(true) // its view reports the error
	return spec.Body.Get("metadata", "annotations", kube.FluxMark) == nil
}

func (d desired) withFluxMark(body kube.Map) kube.Map {
	if !d.getsFluxMark() {
		return body
	}
	return body.With(kube.FluxMarkValue, "metadata", "annotations", kube.FluxMark)
}

func (d desired) withoutFluxMark(body kube.Map) kube.Map {
	if !d.getsFluxMark() {
		return body
	}
	return body.Without("metadata", "annotations", kube.FluxMark)
}

const lacksFluxMark = "is marked, so that Flux leaves it alone"

// isInRelease is false for the objects of a chart's crds folders, which other charts and Flux may have too.
func (o chartObject) isInRelease() bool {
	return o.body.Get("metadata", "annotations", helmRelease) != nil
}

// notingFluxMark keeps an object in the plan until it has the mark, which no view shows.
func (d desired) notingFluxMark(was entry, live *api.Metadata) entry {
	if !was.record.exists() || was.record.Drifted || hasFluxMark(live) || !d.getsFluxMark() {
		return was
	}
	return was.drifted(lacksFluxMark)
}

// markAgainstFlux marks an object that something else applies for the stack. Flux's labels go, as they are no longer true.
func markAgainstFlux(ctx context.Context, client *api.Client, ref api.Ref) error {
	fields := kube.Map{
		"annotations": kube.Map{kube.FluxMark: kube.FluxMarkValue},
		"labels":      kube.Map{fluxName: nil, fluxNamespace: nil},
	}
	_, err := api.Retry(ctx, writePatience, api.IsPassing, func() (struct{}, error) {
		return struct{}{}, client.Merge(ctx, ref, markManager, kube.Map{"metadata": fields})
	})
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}

// isFlux recognizes kustomize-controller, and the flux program, which applies the same files first when it bootstraps.
func isFlux(entry metav1.ManagedFieldsEntry) bool {
	return isApply(entry) && (entry.Manager == "kustomize-controller" || entry.Manager == "flux")
}

func servesFlux(ctx context.Context, client *api.Client) bool {
	_, err := client.Namespace(ctx, allKustomizations)
	return !api.IsUnknownKind(err)
}

// comesFromFlux reports whether Flux has applied an object, and we never have.
func (d desired) comesFromFlux(live *api.Metadata) bool {
	isNew := live != nil && ourEntry(live).Manager == ""
	return isNew && d.getsFluxMark() && slices.ContainsFunc(live.ManagedFields, isFlux)
}

// markArrivals finds the objects that an apply takes from Flux.
func (o Outline) markArrivals(ctx context.Context, client *api.Client, prior Records) {
	added := o.added(prior)
	if len(added) == 0 || !servesFlux(ctx, client) {
		return
	}
	lives, _ := existing(ctx, client, added) // the object's own request reports an error
	for i, d := range o.desired {
		o.desired[i].arrives = d.comesFromFlux(lives[d.Key])
	}
}

// arrivalWarnings tells of each object that an apply takes from a Kustomization, as its plan shows it as added.
func (o Outline) arrivalWarnings(ctx context.Context, client *api.Client, adopted liveObjects) (warnings []Failure) {
	for _, d := range o.desired {
		if !d.comesFromFlux(adopted[d.Key]) {
			continue
		}
		if owner := ownersOf(adopted[d.Key]).Kustomization; owner != "" && servesFlux(ctx, client) {
			err := fmt.Errorf("is taken from the Kustomization %s, which leaves it alone from now on", owner)
			warnings = append(warnings, d.failure(err))
		}
	}
	return warnings
}

var fluxLabels = fieldpath.NewSet(
	fieldpath.MakePathOrDie("metadata", "labels", fluxName),
	fieldpath.MakePathOrDie("metadata", "labels", fluxNamespace),
)

// inheritedFromFlux returns those of Flux's fields that become ours, and so go unless they are declared. An object
// that arrives becomes just what is declared. But a Namespace is often declared bare, and a Secret or a stand-in is
// declared for others to fill, so those lose only Flux's labels, as does an object that both had been applying.
func (d desired) inheritedFromFlux(theirs *fieldpath.Set) *fieldpath.Set {
	kind := d.ID().GroupKind
	if d.arrives && kind != kube.Namespace && kind != kube.Secret && d.StandIns == nil {
		return theirs
	}
	return theirs.Intersection(fluxLabels)
}
