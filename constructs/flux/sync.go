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
		Fields:     []apply.Field{{Path: lastHandledPath, SameAs: promptPath}},
		Conditions: []apply.Condition{{Type: meta.ReadyCondition, Status: "True"}},
	}
)

const (
	promptPath      = "metadata.annotations." + meta.ReconcileRequestAnnotation
	lastHandledPath = "status.lastHandledReconcileAt"
)

// syncObject is a source or a Kustomization.
type syncObject struct {
	kind schema.GroupVersionKind
	name string
	spec any
	// inputs changes with whatever else should make Flux reconcile it.
	inputs string
	wait   bool
	needs  []kube.ID
}

// addSyncObject asks for a reconciliation whenever the spec or the inputs change, and waits for that very one.
// Ready alone could be left over from before a new key or a new branch.
func (in *installation) addSyncObject(s syncObject) *apply.Object {
	spec := in.Map("", s.spec)
	request := expr.Digest(expr.JSON([]any{spec, s.inputs}), 12)
	annotations := map[string]any{meta.ReconcileRequestAnnotation: request}
	body := kube.Map{
		"apiVersion": s.kind.GroupVersion().String(), "kind": s.kind.Kind, "spec": spec,
		"metadata": map[string]any{"name": s.name, "namespace": in.namespace, "annotations": annotations},
	}
	object := &apply.Object{
		Object: kube.NewObject(body, problem.Position{}), Options: syncOptions, Adopt: in.config.Adopt,
		Prompt: meta.ReconcileRequestAnnotation,
		// "flux reconcile" writes it too.
		IgnoreDrift: []string{promptPath},
	}
	object.Needs = s.needs
	if s.wait {
		// Each try makes a request of its own, so that Flux does not sit out its backoff.
		request += "-" + expr.Ref("plantimestamp()")
		object.Wait = promptHandled
		object.RegistryWait = &apply.RegistryWait{
			Annotations: map[string]any{meta.ReconcileRequestAnnotation: request},
			Fields:      []tf.FieldMatch{{Key: lastHandledPath, Value: request}, readyNow},
		}
		object.Timeout = cmp.Or(in.config.Timeout, defaultTimeout)
	}
	in.AddObject(*object)
	return object
}

func (in *installation) addKustomization(
	prefix, name string, all map[string]Kustomization, decryption *kustomizev1.Decryption,
) {
	k := all[name]
	repository := cmp.Or(k.Repository, MainName)
	from, known := in.sources[repository]
	if !known {
		hint := problem.Suggest(repository, slices.Collect(maps.Keys(in.sources)))
		in.Problems.Field(prefix+"repository", "there is no repository %s%s", repository, hint)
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
			hint := problem.Suggest(first, slices.Collect(maps.Keys(all)))
			in.Problems.Field(prefix+"dependsOn", "there is no other Kustomization %s%s", first, hint)
		}
		spec.DependsOn = append(spec.DependsOn, kustomizev1.DependencyReference{Name: first})
		needs = append(needs, kube.GroupKind{Group: kind.Group, Kind: kind.Kind}.Named(in.namespace, first))
	}
	inputs := ""
	if decryption != nil {
		needs = append(needs, kube.Secret.Named(in.namespace, decryption.SecretRef.Name))
		inputs = in.revisionOf(decryption.SecretRef.Name)
	}
	if from != nil {
		spec.SourceRef = kustomizev1.CrossNamespaceSourceReference{Kind: from.Kind, Name: from.Name}
		in.addSyncObject(syncObject{
			kind: kind, name: name, spec: spec, inputs: inputs + expr.JSON(from.Body["spec"]),
			wait: !from.Wait.IsZero(), needs: append(needs, from.ID),
		})
	}
}

var substitutionName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// substitutions sets spec.PostBuild, and returns the objects that it reads.
func (in *installation) substitutions(prefix string, k Kustomization, spec *kustomizev1.KustomizationSpec) []kube.ID {
	if k.Substitute == nil && k.SubstituteFrom == nil {
		return nil
	}
	spec.PostBuild = &kustomizev1.PostBuild{Substitute: k.Substitute}
	for _, name := range slices.Sorted(maps.Keys(k.Substitute)) {
		if !substitutionName.MatchString(name) {
			in.Problems.Field(prefix+"substitute."+name, "a name takes letters, digits and '_'")
		}
	}
	var needs []kube.ID
	for i, reference := range k.SubstituteFrom {
		in.Problems.ExactlyOne(fmt.Sprintf("%ssubstituteFrom.%d", prefix, i), map[string]bool{
			"configMap": reference.ConfigMap != "", "secret": reference.Secret != "",
		})
		id := kube.ConfigMap.Named(in.namespace, reference.ConfigMap)
		if reference.Secret != "" {
			id = kube.Secret.Named(in.namespace, reference.Secret)
		}
		from := kustomizev1.SubstituteReference{Kind: id.Kind, Name: id.Name, Optional: reference.Optional}
		spec.PostBuild.SubstituteFrom = append(spec.PostBuild.SubstituteFrom, from)
		needs = append(needs, id)
	}
	return needs
}
