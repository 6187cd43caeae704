package reconcile

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/internal/provider/api"
	"github.com/fluxstack/fluxstack/internal/provider/wire"
)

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
	deployments := deploymentRef(a.Namespace, "")
	running, err := patiently(ctx, func() ([]api.Object, error) { return a.client.List(ctx, deployments, selector) })
	for _, controller := range running {
		if name := controller.GetName(); !slices.Contains(a.Controllers, name) {
			failures = append(failures, refusal(kube.Deployment.Named(a.Namespace, name),
				"would be left without an owner; add %s to flux.controllers, and drop it after the adoption if it is to go",
				strings.TrimSuffix(name, "-controller")))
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
	live, err := readObject(ctx, a.client, root)
	if err != nil {
		return nil, err
	}
	if live != nil && !a.session.claims.here.has(kustomizationKind, live) {
		failures = append(failures, refusal(root.ID,
			"would be left without an owner; declare it under flux, with the path %s",
			kube.Map(live.Object).String("spec", "path")))
	}
	for _, o := range a.syncObjects() {
		live, err := readObject(ctx, a.client, refOf(o))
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
			const advice = "Nothing was changed. Declare the same under flux, or change gotk-sync.yaml first. " +
				"After the adoption you may change it."
			failures = append(failures, refusal(o.ID(),
				"the adoption would change what Flux applies\n%s\n%s", strings.Join(changes, "\n"), advice))
		}
	}
	return failures, nil
}

// freeSettings say how and when a source is reached or applied, and not what comes of it.
var freeSettings = []string{
	"url", "secretRef", "certSecretRef", "provider", "insecure",
	"interval", "retryInterval", "timeout", "deletionPolicy", "force", "wait",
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
			isSameSource := o.ID() == kind.Named(a.Namespace, source.GetName())
			return isSameSource || bytes.Contains(o.Template, []byte(quote(spec.String("url"))))
		})
		if slices.Contains(a.Keys, key) && !isServed {
			failures = append(failures, refusal(kind.Named(a.Namespace, source.GetName()),
				"logs in with the Secret %s, which the new deploy key would replace; "+
					"set deployKey.secretName to another name", key))
		}
	}
	return failures, err
}
