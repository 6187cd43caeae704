package flux

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	kustomizev1 "github.com/fluxcd/kustomize-controller/api/v1"
	"github.com/fluxcd/pkg/apis/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fluxstack/fluxstack/constructs/kit"
	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/constructs/problem"
)

var (
	syncOptions   = &apply.Options{PinnedVersion: true}
	readyNow      = apply.Current(apply.ObservedGeneration, ` reason:\w+ status:True type:Ready]`)
	promptHandled = apply.Wait{
		Fields:     []apply.Field{{Path: "status.lastHandledReconcileAt", SameAs: "metadata.annotations." + meta.ReconcileRequestAnnotation}},
		Conditions: []apply.Condition{{Type: meta.ReadyCondition, Status: "True"}},
	}
)

// addSyncObject asks for a reconciliation whenever the spec or the inputs change, and waits for that very one.
// Ready alone could be left over from before a new key or a new branch.
func (in *installation) addSyncObject(kind schema.GroupVersionKind, name, inputs string, wait bool, needs []kube.ID, spec any) *apply.Object {
	specData := in.Map("", spec)
	request := expr.Digest(expr.JSON([]any{specData, inputs}), 12)
	body := kube.Map{
		"apiVersion": kind.GroupVersion().String(), "kind": kind.Kind, "spec": specData,
		"metadata": map[string]any{"name": name, "namespace": in.namespace, "annotations": map[string]any{meta.ReconcileRequestAnnotation: request}},
	}
	object := &apply.Object{
		Object: kube.NewObject(body, problem.Position{}), Options: syncOptions, Adopt: in.config.Adopt,
		Prompt: meta.ReconcileRequestAnnotation,
		// "flux reconcile" writes it too.
		IgnoreDrift: []string{"metadata.annotations." + meta.ReconcileRequestAnnotation},
	}
	object.Needs = needs
	if wait {
		// Each try makes a request of its own, so that Flux does not sit out its backoff.
		request += "-" + expr.Ref("plantimestamp()")
		object.Wait = promptHandled
		object.RegistryWait = &apply.RegistryWait{
			Annotations: map[string]any{meta.ReconcileRequestAnnotation: request},
			Fields:      []tf.FieldMatch{{Key: "status.lastHandledReconcileAt", Value: request}, readyNow},
		}
		object.Timeout = cmp.Or(in.Duration("timeout", in.config.Timeout), defaultTimeout)
	}
	in.AddObject(*object)
	return object
}

func (in *installation) addKustomization(prefix, name string, all map[string]Kustomization, decryption *kustomizev1.Decryption) {
	k := all[name]
	repository := cmp.Or(k.Repository, MainName)
	from, known := in.sources[repository]
	if !known {
		in.Problems.Field(prefix+"repository", "there is no repository %s%s", repository, problem.Suggest(repository, slices.Collect(maps.Keys(in.sources))))
	}
	folder := path.Clean(folderInRepository(in.Builder, prefix+"path", k.Path))
	in.Problems.Add(prefix+"targetNamespace", kube.CheckNamespace(k.TargetNamespace))
	spec := kustomizev1.KustomizationSpec{
		Path:     strings.TrimSuffix("./"+folder, "."),
		Interval: metav1.Duration{Duration: cmp.Or(in.Duration(prefix+"interval", k.Interval), 10*time.Minute)},
		// A first sync may fail on what is still starting, and the apply is waiting.
		RetryInterval: &metav1.Duration{Duration: 30 * time.Second},
		Prune:         kit.OnByDefault(k.Prune), TargetNamespace: k.TargetNamespace, Wait: k.WaitForHealth,
		Decryption: decryption, DeletionPolicy: kustomizev1.DeletionPolicyOrphan,
	}
	if in.config.Teardown {
		spec.DeletionPolicy = kustomizev1.DeletionPolicyWaitForTermination
	}
	kind := kustomizev1.GroupVersion.WithKind(kustomizev1.KustomizationKind)
	needs := in.substitutions(prefix, k, &spec)
	for _, first := range k.After {
		if _, known := all[first]; !known || first == name {
			in.Problems.Field(prefix+"dependsOn", "there is no other Kustomization %s%s", first, problem.Suggest(first, slices.Collect(maps.Keys(all))))
		}
		spec.DependsOn = append(spec.DependsOn, kustomizev1.DependencyReference{Name: first})
		needs = append(needs, kube.GroupKind{Group: kind.Group, Kind: kind.Kind}.Named(in.namespace, first))
	}
	inputs := ""
	if decryption != nil {
		needs, inputs = append(needs, kube.Secret.Named(in.namespace, decryption.SecretRef.Name)), in.revisionOf(decryption.SecretRef.Name)
	}
	if from != nil {
		spec.SourceRef = kustomizev1.CrossNamespaceSourceReference{Kind: from.Kind, Name: from.Name}
		in.addSyncObject(kind, name, inputs+expr.JSON(from.Body["spec"]), !from.Wait.IsZero(), append(needs, from.ID), spec)
	}
}

var substitutionName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

func (in *installation) substitutions(prefix string, k Kustomization, spec *kustomizev1.KustomizationSpec) (needs []kube.ID) {
	if k.Substitute == nil && k.SubstituteFrom == nil {
		return nil
	}
	spec.PostBuild = &kustomizev1.PostBuild{Substitute: k.Substitute}
	for _, name := range slices.Sorted(maps.Keys(k.Substitute)) {
		if !substitutionName.MatchString(name) {
			in.Problems.Field(prefix+"substitute."+name, "a name takes letters, digits and '_'")
		}
	}
	for i, reference := range k.SubstituteFrom {
		in.Problems.ExactlyOne(fmt.Sprintf("%ssubstituteFrom.%d", prefix, i), map[string]bool{"configMap": reference.ConfigMap != "", "secret": reference.Secret != ""})
		id := kube.ConfigMap.Named(in.namespace, reference.ConfigMap)
		if reference.Secret != "" {
			id = kube.Secret.Named(in.namespace, reference.Secret)
		}
		spec.PostBuild.SubstituteFrom = append(spec.PostBuild.SubstituteFrom, kustomizev1.SubstituteReference{Kind: id.Kind, Name: id.Name, Optional: reference.Optional})
		needs = append(needs, id)
	}
	return needs
}
