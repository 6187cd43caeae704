package reconcile

import (
	"context"
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/internal/provider/api"
	"github.com/fluxstack/fluxstack/internal/provider/wire"
)

// What flux bootstrap installs, Flux applies again from Git. So all of it is marked before Helm takes it over.

// The labels that the flux program and the chart put on Flux's own objects. The instance is Flux's namespace.
const (
	partOfLabel   = "app.kubernetes.io/part-of"
	instanceLabel = "app.kubernetes.io/instance"
)

func deploymentRef(namespace, name string) api.Ref {
	return api.Ref{ID: kube.Deployment.Named(namespace, name), APIVersion: "apps/v1"}
}

func isPartOfFlux(live metav1.Object, namespace string) bool {
	return live.GetLabels()[partOfLabel] == "flux" && live.GetLabels()[instanceLabel] == namespace
}

// bootstrappedIn returns the namespace of a Flux that Helm did not install, or nothing if there is none.
func bootstrappedIn(ctx context.Context, client *api.Client) (string, error) {
	id := kube.Definition.Named("", "kustomizations."+kustomizationKind.Group)
	ref := api.Ref{ID: id, APIVersion: "apiextensions.k8s.io/v1"}
	definition, err := readMetadata(ctx, client, ref)
	if err != nil || definition == nil || definition.Labels[instanceLabel] == "" {
		return "", err
	}
	ref = deploymentRef(definition.Labels[instanceLabel], "kustomize-controller")
	controller, err := readMetadata(ctx, client, ref)
	if err != nil || controller == nil || ownersOf(controller).Release != "" {
		return "", err
	}
	return ref.Namespace, nil
}

// syncsFlux recognizes the sources and Kustomizations that come with the stack's own Flux.
func syncsFlux(o *wire.Object) bool { return o.Prompt == syncRequest }

// refuseBootstrapped stops a plan that would install Flux over one that is there.
func (s *Session) refuseBootstrapped(ctx context.Context, client *api.Client, outline Outline, prior State) []Failure {
	installs := slices.ContainsFunc(outline.desired, func(d desired) bool {
		return syncsFlux(d.Object) && !d.AdoptsFlux && !prior.Records[d.Key].exists()
	})
	if !installs {
		return nil
	}
	namespace, err := bootstrappedIn(ctx, client)
	if namespace != "" {
		err = fmt.Errorf("the cluster already runs a Flux in %s, which flux bootstrap or flux install set up\n%s",
			namespace, "Nothing was changed. To take it over, with its workloads running, set adopt: true under flux.")
	}
	if err == nil || apierrors.IsForbidden(err) {
		return nil
	}
	return []Failure{{Err: err}}
}

// Adoption is the Flux that is to take the place of a bootstrapped one.
type Adoption struct {
	Namespace string `tfsdk:"namespace"`
	// Controllers names the release's Deployments.
	Controllers []string `tfsdk:"controllers"`
	// Keys names the Secrets of the stack's deploy keys.
	Keys []string `tfsdk:"keys"`
}

// adoption is the work on one bootstrapped cluster.
type adoption struct {
	Adoption
	session *Session
	client  *api.Client
}

// AwaitsAdoption reports whether the cluster is known to run a bootstrapped Flux.
func (s *Session) AwaitsAdoption(ctx context.Context) bool {
	client, err := s.reach(ctx, 0)
	if err != nil {
		return false
	}
	namespace, _ := bootstrappedIn(ctx, client) // the plan reports an error
	return namespace != ""
}

// CheckAdoption says what an adoption would break. A cluster that does not answer yet is checked by Adopt.
func (s *Session) CheckAdoption(ctx context.Context, wanted Adoption) []Failure {
	client, err := s.reach(ctx, 0)
	if err != nil {
		return nil
	}
	_, failures := adoption{wanted, s, client}.check(ctx)
	return failures
}

// Adopt makes way for the release and the keys. In a cluster with no bootstrapped Flux it does nothing.
func (s *Session) Adopt(ctx context.Context, wanted Adoption) []Failure {
	client, err := s.reach(ctx, writePatience)
	if err != nil {
		return []Failure{{Err: err}}
	}
	a := adoption{wanted, s, client}
	found, failures := a.check(ctx)
	if !found || failures != nil {
		return failures
	}
	if err := a.markInstallation(ctx); err != nil {
		return []Failure{{Err: err}}
	}
	return a.removeOldKeys(ctx)
}

// markInstallation marks Flux's own objects in Git, also those that the chart lacks, and the sync objects.
func (a adoption) markInstallation(ctx context.Context) error {
	all, err := listKustomizations(ctx, a.client)
	if err != nil {
		return err
	}
	var refs []api.Ref
	for _, k := range all {
		if k.GetNamespace() == a.Namespace {
			refs = append(refs, k.inventory()...)
		}
	}
	survey := a.client.Survey(ctx, refs)
	errs := make([]error, len(refs))
	each(len(refs), func(i int) {
		live, err := readMetadata(ctx, survey, refs[i])
		declared := a.session.objects[wire.Key(refs[i].ID)]
		if live != nil && (isPartOfFlux(live, a.Namespace) || declared != nil && syncsFlux(declared)) {
			err = markAgainstFlux(ctx, a.client, refs[i])
		}
		if err != nil {
			errs[i] = fmt.Errorf("%s: %w", refs[i].ID, err)
		}
	})
	return errors.Join(errs...)
}

// removeOldKeys deletes bootstrap's login. The kubernetes provider cannot adopt a Secret, and Flux would take a
// password that stayed beside a key for its passphrase.
func (a adoption) removeOldKeys(ctx context.Context) (failures []Failure) {
	for _, name := range a.Keys {
		ref := coreRef(kube.Secret, a.Namespace, name)
		live, err := readMetadata(ctx, a.client, ref)
		// One with the mark is from an earlier try of ours.
		if live != nil && !hasFluxMark(live) {
			err = remove(ctx, a.client, ref, live.UID, 0)
		}
		if err != nil {
			failures = append(failures, Failure{Key: ref.String(), Err: err})
		}
	}
	return failures
}
