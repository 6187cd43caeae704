package plan

import (
	"fmt"
	"slices"
	"testing"

	"github.com/davecgh/go-spew/spew"

	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/dev/enginetest"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/tfdoc"
)

// fullStack has something of all that Assemble gives dependencies, providers or overrides to.
func fullStack(t *testing.T, cluster, set apply.Engine) *Stack {
	stack := emptyStack()
	stack.Units[0].Cluster.Engine = cluster
	key := addWritten(stack, &tf.Secret{Metadata: tf.Metadata{Labels: map[string]string{"app": "web"}}})
	key.Terraform.Add("after", &tf.Trigger{}, key.Terraform.Resources[0])
	release := addRelease(stack, "shop", "apps")
	release.Overrides = map[string]map[string]any{"helm_release": {"timeout": 5}}
	release.External = []string{enginetest.Token}
	u := addSet(t, stack, "set", set, configMap, secret, deployment, definition,
		"{apiVersion: v1, kind: Service, metadata: {name: a}, spec: {ports: [{port: 80}]}}")
	u.WaitsFor = []*Unit{release}
	for _, u := range stack.Units {
		u.Policies = []Policy{labelling}
	}
	return stack
}

func TestAssembleChangesNothingThatItIsGiven(t *testing.T) {
	printer := spew.ConfigState{Indent: " ", SortKeys: true, DisableMethods: true}
	for _, cluster := range []apply.Engine{apply.Native, apply.Kubectl} {
		for _, set := range allEngines {
			stack := fullStack(t, cluster, set)
			before := printer.Sdump(stack)
			first := assemble(t, stack)
			text := written(t, first)
			if written(t, assemble(t, stack)) != text || written(t, first) != text {
				t.Errorf("%s in %s: a second assembly differs from the first, or changes it", set, cluster)
			}
			if printer.Sdump(stack) != before {
				t.Errorf("%s in %s: the stack has changed", set, cluster)
			}
		}
	}
}

func TestEveryResourceHasAnOwnerAndItsClustersProvider(t *testing.T) {
	for _, set := range allEngines {
		assembled := assemble(t, fullStack(t, apply.Native, set))
		owners := assembled.Owners()
		testkit.Equal(t, len(owners), len(assembled.Document.Resources))
		for address, label := range map[string]string{"fluxstack_after_release.shop": "shop",
			"fluxstack_cleanup.main": "main"} {
			testkit.Equal(t, owners[address][0].Label, label)
		}
		for _, r := range assembled.Document.Resources {
			if name := tf.ProviderOf(r.Block.Type()); name != "terraform" {
				testkit.Equal(t, r.Block.Common().Provider, name+".main")
			}
		}
	}
}

func TestWhatAConstructSetsOnItsOwnResourceStays(t *testing.T) {
	stack := emptyStack()
	for _, name := range []string{"inside", "outside"} {
		meta := tf.Meta{Provider: "kubernetes.mine", DependsOn: []string{"module.db"}}
		addUnit(stack, name).Terraform.Add(name, &tf.Secret{Meta: meta}).Override = map[string]any{"immutable": true}
	}
	stack.Units[2].Cluster = nil
	resources := assemble(t, stack).Document.Resources
	testkit.Equal(t, resources, slices.Concat(stack.Units[1].Terraform.Resources, stack.Units[2].Terraform.Resources))
}

func dependingOn(name, first string) string {
	const manifest = "{apiVersion: v1, kind: ConfigMap, metadata: {name: %s, annotations: {config.kubernetes.io/depends-on: %s}}}"
	return fmt.Sprintf(manifest, name, first)
}

func TestWhatOnlyTheWholeStackShowsIsRefused(t *testing.T) {
	const a, b = "/namespaces/default/ConfigMap/a", "/namespaces/default/ConfigMap/b"
	set := func(name apply.Engine, manifests ...string) func(*Stack) {
		return func(s *Stack) { addSet(t, s, "set", name, manifests...) }
	}
	twice := func(declare func(u *Unit, text string)) func(*Stack) {
		return func(s *Stack) {
			declare(addUnit(s, "one"), "string")
			declare(addUnit(s, "two"), "number")
		}
	}
	stray := &tf.Resource{Name: "stray", Block: &tf.HelmRelease{}}
	for _, c := range []struct {
		message string
		declare func(*Stack)
	}{
		{"set: declares an object or a release, but is in no cluster",
			func(s *Stack) { addSet(t, s, "set", "", kettle).Cluster = nil }},
		{"shop: declares an object or a release, but is in no cluster",
			func(s *Stack) { addRelease(s, "shop", "a").Cluster = nil }},
		{"shop: declares a release whose Resource is not",
			func(s *Stack) { addRelease(s, "shop", "a").Release.Resource = stray }},
		{"shop: declares a release whose",
			func(s *Stack) { addRelease(s, "shop", "a").Release.Resource.Block = &tf.Trigger{} }},
		{"is written by helm_release.stray", func(s *Stack) { addWritten(s, &tf.Secret{}).Objects[0].Resource = stray }},
		{"terraform_data.a comes after", func(s *Stack) { addUnit(s, "one").Terraform.Add("a", &tf.Trigger{}, stray) }},
		{`one: takes over "shop"`, func(s *Stack) { addUnit(s, "one").TakesOver = []string{"shop"} }},
		{`set.yaml:1: ConfigMap default/a: there is no engine "kapp"`, set("kapp", configMap)},
		{"set.yaml:2: ConfigMap default/a: is already defined at set.yaml:1", set("", configMap, configMap)},
		{"two.yaml:1: ConfigMap default/a: is in two, and also in one at one.yaml:1", func(s *Stack) {
			addSet(t, s, "one", "", configMap)
			addSet(t, s, "two", "", configMap)
		}},
		{"set.yaml:1: Kettle a: names no namespace", set(apply.Kubernetes, kettle)},
		{"set.yaml:1: Kettle a: names no namespace", func(s *Stack) {
			addSet(t, s, "set", apply.Kubectl, kettle).Objects[0].Options.Namespace = "apps"
		}},
		{"a kind that the same stack installs", set(apply.Kubernetes, kettle, definition)},
		{"a kind that the same stack installs", func(s *Stack) {
			addSet(t, s, "set", apply.Kubernetes, kettle).Objects[0].SetNamespace("apps")
			addRelease(s, "shop", "default").Release.Serves = func(kube.GroupKind) bool { return true }
		}},
		{"would print in plans", func(s *Stack) {
			o := &addSet(t, s, "set", apply.Kubernetes, configMap).Objects[0]
			o.Body = o.Body.With(expr.Ref("var.key"), "data", "a")
			addUnit(s, "two").Terraform.AddVariable("key", tf.Variable{Sensitive: true})
		}},
		{"write GROUP/namespaces/NAMESPACE/KIND/NAME", set("", dependingOn("a", "b"))},
		{"names ConfigMap default/b, which is not in this stack", set("", dependingOn("a", b))},
		{"dependency cycle: ConfigMap default/a (set.yaml:1) waits for",
			set(apply.Helm, dependingOn("a", b), dependingOn("b", a))},
		{"set.yaml:2: ConfigMap default/b: depends on ConfigMap default/a, which Helm",
			set(apply.Helm, configMap, dependingOn("b", a))},
		{"dependency cycle", func(s *Stack) {
			one, two := addSet(t, s, "one", "", dependingOn("a", b)), addSet(t, s, "two", "", dependingOn("b", "''"))
			two.WaitsFor = []*Unit{one}
		}},
		{"two: the release apps/shop is also installed by shop", func(s *Stack) {
			addRelease(s, "shop", "apps")
			addRelease(s, "two", "apps").Release.Block().Name = "shop"
		}},
		{"two: would overwrite terraform_data.a, which one makes",
			twice(func(u *Unit, _ string) { u.Terraform.Add("a", &tf.Trigger{}) })},
		{"two: would overwrite fluxstack/a", twice(func(u *Unit, text string) {
			u.Terraform.AddFile("a", tfdoc.File{Content: []byte(text)})
		})},
		{"two: uses the variable a as a number, and another construct as a string", twice(func(u *Unit, text string) {
			u.Terraform.AddVariable("a", tf.Variable{Type: text})
		})},
		{"two: configures the provider gitlab differently", twice(func(u *Unit, text string) {
			u.Terraform.Declare(tf.Provider{Config: tf.GitLabProvider{Token: text}})
		})},
		{"shop: overrides: helm_releas is neither a type nor an address of its resources; did you mean", func(s *Stack) {
			addRelease(s, "shop", "apps").Overrides = map[string]map[string]any{"helm_releas": {}}
		}},
		{"engine native has no such resource", func(s *Stack) {
			addSet(t, s, "set", "", configMap).Overrides = map[string]map[string]any{"kubectl_manifest": {}}
		}},
		{"main: engine native cannot use your own providers", func(s *Stack) { s.Units[0].Cluster.Providers = nil }},
		{"main: the stack needs the kubectl provider, but the cluster has only helm", func(s *Stack) {
			addSet(t, s, "set", "", configMap)
			cluster := s.Units[0].Cluster
			cluster.Engine, cluster.Providers, cluster.Given = apply.Kubectl, nil, map[string]string{tf.Helm: "helm"}
		}},
		{"state has keys there", func(s *Stack) {
			s.InState = map[string]problem.Problem{"gitlab.at_acme": {Message: "state has keys there"}}
		}},
	} {
		t.Run(c.message, func(t *testing.T) {
			stack := emptyStack()
			c.declare(stack)
			refused(t, stack, c.message)
		})
	}
}

func TestAnImplicitObjectGivesWayToADeclaredOne(t *testing.T) {
	stack := emptyStack()
	for _, name := range []string{"early", "declared", "late"} {
		addSet(t, stack, name, "", namespace).Objects[0].Implicit = name != "declared"
	}
	objects := assemble(t, stack).Objects()
	testkit.Equal(t, len(objects), 1)
	testkit.Equal(t, objects[0].Position.File, "declared.yaml")
}

func TestAnObjectHasANamespaceOnlyIfItsKindTakesOne(t *testing.T) {
	stack := emptyStack()
	addSet(t, stack, "set", "", definition, kettle, "{apiVersion: v1, kind: Namespace, metadata: {name: b, namespace: stray}}").
		Objects[0].Options.Namespace = "apps"
	var names []string
	for _, o := range assemble(t, stack).Objects() {
		names = append(names, o.String())
	}
	testkit.Equal(t, names, []string{"CustomResourceDefinition kettles.example.com", "Kettle apps/a", "Namespace b"})
}
