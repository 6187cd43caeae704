package reconcile

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"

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
	ref := api.Ref{ID: kube.Definition.Named("", "kustomizations."+kustomizationKind.Group), APIVersion: "apiextensions.k8s.io/v1"}
	definition, err := patiently(ctx, func() (*api.Metadata, error) { return client.Metadata(ctx, ref) })
	if err != nil || definition == nil || definition.Labels[instanceLabel] == "" {
		return "", err
	}
	ref = deploymentRef(definition.Labels[instanceLabel], "kustomize-controller")
	controller, err := patiently(ctx, func() (*api.Metadata, error) { return client.Metadata(ctx, ref) })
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
		err = fmt.Errorf("the cluster already runs a Flux in %s, which flux bootstrap or flux install set up\n%s", namespace,
			"Nothing was changed. To take it over, with its workloads running, set adopt: true under flux.")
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

func (a adoption) check(ctx context.Context) (found bool, failures []Failure) {
	namespace, err := bootstrappedIn(ctx, a.client)
	if err == nil && namespace == "" {
		return false, nil
	}
	if err == nil && namespace != a.Namespace {
		err = fmt.Errorf("the Flux to adopt runs in %s; set flux.release.namespace to that", namespace)
	}
	if err != nil {
		return true, []Failure{{Err: err}}
	}
	for _, check := range []func(context.Context) ([]Failure, error){a.checkControllers, a.checkSync, a.checkKeys} {
		refused, err := check(ctx)
		if err != nil {
			return true, []Failure{{Err: err}}
		}
		failures = append(failures, refused...)
	}
	return true, failures
}

func refusal(id kube.ID, format string, args ...any) Failure {
	return Failure{Key: id.String(), Err: fmt.Errorf(format, args...)}
}

// checkControllers finds those that would go on running with no one to upgrade them.
func (a adoption) checkControllers(ctx context.Context) (failures []Failure, err error) {
	selector := metav1.ListOptions{LabelSelector: partOfLabel + "=flux,control-plane=controller"}
	running, err := patiently(ctx, func() ([]api.Object, error) { return a.client.List(ctx, deploymentRef(a.Namespace, ""), selector) })
	for _, controller := range running {
		if name := controller.GetName(); !slices.Contains(a.Controllers, name) {
			failures = append(failures, refusal(kube.Deployment.Named(a.Namespace, name),
				"would be left without an owner; add %s to flux.controllers, and drop it after the adoption if it is to go", strings.TrimSuffix(name, "-controller")))
		}
	}
	return failures, err
}

func (a adoption) syncObjects() (objects []*wire.Object) {
	for _, key := range slices.Sorted(maps.Keys(a.session.objects)) {
		if o := a.session.objects[key]; syncsFlux(o) {
			objects = append(objects, o)
		}
	}
	return objects
}

// checkSync finds the settings that would make Flux apply, and so prune, other objects than it does now.
func (a adoption) checkSync(ctx context.Context) (failures []Failure, err error) {
	// Bootstrap names its Kustomization after the namespace.
	root := api.Ref{ID: kustomizationKind.Named(a.Namespace, a.Namespace), APIVersion: allKustomizations.APIVersion}
	live, err := patiently(ctx, func() (*api.Object, error) { return a.client.Get(ctx, root) })
	if err != nil {
		return nil, err
	}
	if live != nil && !a.session.claims.here.has(kustomizationKind, live) {
		failures = append(failures, refusal(root.ID, "would be left without an owner; declare it under flux, with the path %s",
			kube.Map(live.Object).String("spec", "path")))
	}
	for _, o := range a.syncObjects() {
		live, err := patiently(ctx, func() (*api.Object, error) { return a.client.Get(ctx, refOf(o)) })
		if err != nil && !api.IsUnknownKind(err) {
			return nil, err
		}
		if live == nil {
			continue
		}
		// Only a group is given the values of its slots.
		declared, err := desired{Object: o, values: slices.Repeat([]Value{{Unknown: true}}, o.Slots)}.spec()
		if err != nil {
			return nil, err
		}
		if changes := syncChanges(kube.Map(live.Object).Map("spec"), declared.Body.Map("spec")); changes != nil {
			failures = append(failures, refusal(o.ID(), "the adoption would change what Flux applies\n%s\n%s", strings.Join(changes, "\n"),
				"Nothing was changed. Declare the same under flux, or change gotk-sync.yaml first. After the adoption you may change it."))
		}
	}
	return failures, nil
}

// freeSettings say how and when a source is reached or applied, and not what comes of it.
var freeSettings = []string{
	"url", "secretRef", "certSecretRef", "provider", "insecure", "interval", "retryInterval", "timeout", "deletionPolicy", "force", "wait",
}

// syncChanges has a line for each setting of a live source or Kustomization that the declaration drops or changes.
func syncChanges(live, declared kube.Map) (changes []string) {
	for _, key := range slices.Sorted(maps.Keys(live)) {
		now, then := live[key], declared[key]
		switch {
		case slices.Contains(freeSettings, key), reflect.DeepEqual(now, then), now == false && then == nil:
		case key == "path" && path.Clean("/"+live.String(key)) == path.Clean("/"+declared.String(key)):
		case key == "decryption" && then != nil:
		case strings.Contains(fmt.Sprint(then), unknownText):
		case then == nil:
			changes = append(changes, fmt.Sprintf("spec.%s is %s, and is not declared.", key, compact(now)))
		default:
			changes = append(changes, fmt.Sprintf("spec.%s is %s, and is declared as %s.", key, compact(now), compact(then)))
		}
	}
	return changes
}

func compact(value any) string {
	encoded, _ := json.Marshal(value) // it was decoded from JSON
	return string(encoded)
}

// checkKeys finds the sources that would lose their login, as a deploy key opens one repository.
func (a adoption) checkKeys(ctx context.Context) (failures []Failure, err error) {
	kind := kube.GroupKind{Group: sourceGroup, Kind: "GitRepository"}
	ref := api.Ref{ID: kind.Named(a.Namespace, ""), APIVersion: sourceGroup + "/v1"}
	sources, err := patiently(ctx, func() ([]api.Object, error) { return a.client.List(ctx, ref, metav1.ListOptions{}) })
	for _, source := range sources {
		spec := kube.Map(source.Object).Map("spec")
		key := spec.String("secretRef", "name")
		isServed := slices.ContainsFunc(a.syncObjects(), func(o *wire.Object) bool {
			return o.ID() == kind.Named(a.Namespace, source.GetName()) || bytes.Contains(o.Template, []byte(quote(spec.String("url"))))
		})
		if slices.Contains(a.Keys, key) && !isServed {
			failures = append(failures, refusal(kind.Named(a.Namespace, source.GetName()),
				"logs in with the Secret %s, which the new deploy key would replace; set deployKey.secretName to another name", key))
		}
	}
	return failures, err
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
		live, err := patiently(ctx, func() (*api.Metadata, error) { return survey.Metadata(ctx, refs[i]) })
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
		live, err := patiently(ctx, func() (*api.Metadata, error) { return a.client.Metadata(ctx, ref) })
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
