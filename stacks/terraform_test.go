package stacks_test

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/cdk"
	"github.com/fluxstack/fluxstack/stacks"
)

const mapOfValue = "{apiVersion: v1, kind: ConfigMap, metadata: {name: NAME}, data: {value: '${value}'}}"

// withFolder makes the working directory a project. In its file, the stack's own lines start at 4.
func withFolder(t *testing.T, stack, code string) {
	t.Chdir(testkit.Dir(t, map[string]string{
		stacks.FileName: "stacks:\n  dev:\n    terraform: infra\n    " + strings.ReplaceAll(stack, "\n", "\n    "),
		"infra/main.tf": code, "chart/Chart.yaml": "{apiVersion: v2, name: a, version: 1.0.0}",
		"a.yaml": strings.Replace(mapOfValue, "NAME", "a", 1), "b.yaml": strings.Replace(mapOfValue, "NAME", "b", 1),
	}))
}

// synthesize runs as the command line does, and returns the JSON of each stack.
func synthesize(t *testing.T, publishes bool) (map[string]kube.Map, error) {
	app, err := cdk.NewApp(cdk.AppOptions{Sealed: true, Publishes: publishes})
	testkit.OK(t, err)
	defer app.Close()
	if err := build(stacks.FileName)(app.App); err != nil {
		return nil, err
	}
	built, err := app.Synth()
	if err != nil {
		return nil, err
	}
	trees := map[string]kube.Map{}
	for _, stack := range built {
		var tree map[string]any
		text := testkit.Read(t, filepath.Join(app.Draft, "stacks", stack.Name, cdk.ConfigFile))
		testkit.OK(t, json.Unmarshal([]byte(text), &tree))
		trees[stack.Name] = tree
	}
	if publishes {
		_, err = app.Publish()
	}
	return trees, err
}

func joined(t *testing.T, stack, code string) kube.Map {
	t.Helper()
	withFolder(t, stack, code)
	trees, err := synthesize(t, false)
	testkit.OK(t, err)
	return trees["dev"]
}

func refuses(t *testing.T, stack, code string, messages ...string) {
	t.Helper()
	withFolder(t, stack, code)
	_, err := synthesize(t, false)
	testkit.Refused(t, err, messages...)
}

const (
	oneCluster = "cluster: {context: c}\n"
	afterA     = "resource \"a_b\" \"c\" {\n  depends_on = [local.fluxstack_ready_manifests_a]\n}\nlocals { id = a_b.c.id }\n"
)

func TestTheirResourceBetweenTwoSetsPartsTheirGroups(t *testing.T) {
	tree := joined(t, oneCluster+`manifests:
  a: {sources: [a.yaml], vars: {value: {expression: local.constant}}}
  b: {sources: [b.yaml], vars: {value: {expression: local.id}}}`, afterA+`locals { constant = "x" }`)
	groups := slices.Sorted(maps.Keys(tree.Map("resource", "fluxstack_objects")))
	testkit.Equal(t, len(groups), 2)
	testkit.Contains(t, groups[0], "main_after_")
	testkit.Contains(t, groups[1], "main_before_")
	dependsOn := tree.Strings("resource", "fluxstack_objects", groups[0], "depends_on")
	testkit.Equal(t, dependsOn, []string{"fluxstack_objects." + groups[1]})
}

func TestACycleThroughTheirBlocksIsRefused(t *testing.T) {
	const setA = "manifests: {a: {sources: [a.yaml], vars: {value: x}, dependsOn: [releases.r]}}\n"
	for _, stack := range []string{
		oneCluster + "manifests: {a: {sources: [a.yaml], vars: {value: {expression: local.id}}}}",
		oneCluster + "manifests: {a: {sources: [a.yaml], vars: {value: x}, dependsOn: [a_b.c], engine: kubectl}}",
		oneCluster + "manifests: {a: {sources: [a.yaml], vars: {value: x}, dependsOn: [terraform]}}",
		oneCluster + setA + "releases: {r: {chart: chart, values: {a: {expression: local.id}}}}",
		oneCluster + setA + "releases: {r: {chart: chart, secretValues: {a: {expression: local.id}}}}",
		"cluster: {host: {expression: local.id}, token: {variable: t}}\n" + setA + "releases: {r: {chart: chart}}",
		"cluster: {context: c, dependsOn: [a_b.c]}\n" + setA + "releases: {r: {chart: chart}}",
	} {
		refuses(t, stack, afterA, "dependency cycle", `a_b.c (infra/main.tf:1) waits for manifestset "manifests.a"`)
	}
}

func TestAReleaseWaitsForASecretFromTheFolderUnlessThatWaitsForIt(t *testing.T) {
	const stack = oneCluster + "releases: {r: {chart: chart}}\nsecrets: {s: {data: {a: {expression: a_b.c.id}}}}"
	for code, want := range map[string]int{"": 1, "depends_on = [local.fluxstack_ready_releases_r]": 0} {
		releases := joined(t, stack, `resource "a_b" "c" { `+code+` }`).Map("resource", "helm_release")
		testkit.Equal(t, len(releases), 1)
		for name := range releases {
			testkit.Equal(t, len(releases.Strings(name, "depends_on")), want)
		}
	}
}

func TestExpressionsAndDependenciesAreCheckedWithTheirLine(t *testing.T) {
	refuses(t, oneCluster+`releases:
  r:
    chart: chart
    dependsOn: [a_b.d]
    values:
      a: {expression: "upper("}
      b: {expression: "${a_b.c.id}"}
      c: [{expression: "true"}]`, `resource "a_b" "c" {}`,
		"fluxstack.yaml:8: releases.r.dependsOn: there is no a_b.d; did you mean a_b.c?",
		"fluxstack.yaml:10: this is no Terraform expression", "fluxstack.yaml:11: write the expression without ${ }",
		"fluxstack.yaml:12: a constant needs no expression; for a key that is really named expression")
	refuses(t, oneCluster+`releases:
  r:
    chart: chart
    values:
      a: {expression: var.regoin}
      b: [{expression: object.spec.replicas < 5}]`,
		"variable \"region\" {}\nlocals {\n a = local.fluxstack_ready_release_r\n b = var.gone\n}\n"+
			"resource \"helm_release\" \"r\" { provider = helm.mian }",
		"fluxstack.yaml:9: the stack has no var.regoin; did you mean var.region?",
		"fluxstack.yaml:10: the stack has no resource object.spec; for a key that is really named expression",
		"infra/main.tf:3: the stack has no local.fluxstack_ready_release_r; did you mean local.fluxstack_ready_releases_r?",
		"infra/main.tf:4: the stack has no var.gone",
		"infra/main.tf:6: the stack has no provider helm.mian; did you mean helm.main?")
	refuses(t, oneCluster, "locals { a = fluxstack_objects.main.name }",
		"infra/main.tf:1: the name of fluxstack_objects.main changes")
	refuses(t, oneCluster+"secrets: {a.b: {data: {a: b}}, A_b: {name: b, data: {a: b}}}",
		"locals { a = local.fluxstack_ready_secrets_a_b }",
		"infra/main.tf:1: local.fluxstack_ready_secrets_a_b could be")
}

func TestAnExpressionCannotHideTheKeysOfASecretOrOfLabels(t *testing.T) {
	withFolder(t, oneCluster+"manifests: {a: {sources: [a.yaml], vars: {all: {expression: var.all}}}}", `variable "all" {}`)
	testkit.Write(t, "a.yaml", "apiVersion: v1\nkind: Secret\nmetadata:\n  name: a\n  labels: ${all}\nstringData: ${all}")
	_, err := synthesize(t, false)
	testkit.Refused(t, err, "a.yaml:5", "metadata.labels takes an expression for each", "a.yaml:6", "stringData takes an")
}

func TestOnlyEngineNativeTakesAnEphemeralValue(t *testing.T) {
	const code = "variable \"a\" {\n  ephemeral = true\n}\nvariable \"b\" {}\nephemeral \"c_d\" \"e\" {}"
	const secrets = "secrets: {s: {data: {a: {variable: a}, b: {expression: var.b}, c: {expression: ephemeral.c_d.e.f}}}}"
	const onKubectl = "cluster: {context: c, engine: kubectl}\n"
	joined(t, oneCluster+secrets, code)
	joined(t, onKubectl+"secrets: {s: {data: {b: {expression: var.b}}}}", code)
	refuses(t, onKubectl+secrets, code, "infra/main.tf:1: var.a is ephemeral, so a Secret that takes it needs engine native",
		"infra/main.tf:5: ephemeral.c_d.e is ephemeral")
}

func TestClashesAreRefusedWithTheirLine(t *testing.T) {
	refuses(t, oneCluster+`releases: {r: {chart: chart, takeOver: helm_release.old}}
manifests: {a: {sources: [a.yaml], vars: {value: x}, engine: kubectl}}`, `terraform {
  required_providers {
    helm    = { source = "hashicorp/helm", version = "~> 2.17" }
    kubectl = { source = "gavinbunney/kubectl" }
  }
}
provider "helm" { alias = "main" }
resource "helm_release" "old" {}
resource "fluxstack_inventory" "main" {}
locals { fluxstack_ready_releases_r = 1 }`,
		"infra/main.tf:3: the stack needs hashicorp/helm ~> 3.1, which ~> 2.17 rules out",
		"infra/main.tf:4: the stack uses alekc/kubectl under the name kubectl",
		"infra/main.tf:7: the stack already has the provider helm.main", "infra/main.tf:8: takeOver names helm_release.old",
		"infra/main.tf:9: the rest of the stack needs the name of this resource fluxstack_inventory.main",
		"infra/main.tf:10: the rest of the stack needs the name of this local.fluxstack_ready_releases_r")
	refuses(t, "clusters: {a: {context: a}, b: {context: b}}", `resource "helm_release" "r" {}`,
		"infra/main.tf:1: the stack has several clusters, and no default provider helm; choose one, such as helm.a")
}

func TestVariablesAndProvidersAreShared(t *testing.T) {
	tree := joined(t, oneCluster+`releases: {r: {chart: chart, takeOver: helm_release.old}}
manifests: {a: {sources: [a.yaml], vars: {value: {variable: theirs, sensitive: true}}}}
secrets: {s: {data: {b: {variable: stored}, c: {variable: ours}}}}`, `terraform {
  required_providers {
    helm = { source = "registry.terraform.io/hashicorp/helm", version = "!= 3.1.0" }
    dns  = { source = "acme/dns" }
  }
}
provider "helm" {}
variable "theirs" {}
resource "kubernetes_config_map_v1" "a" { data = { a = var.stored } }
output "name" { value = 1 }`)
	testkit.Equal(t, slices.Sorted(maps.Keys(tree.Map("variable"))), []string{"ours", "stored"})
	testkit.Equal(t, tree.Get("variable", "ours", "ephemeral"), true)
	testkit.Equal(t, tree.Get("variable", "stored", "ephemeral"), nil)
	encoded, _ := json.Marshal(tree.Map("resource", "fluxstack_objects"))
	testkit.Contains(t, string(encoded), "sensitive(var.theirs)")
	required := tree.Map("terraform", "required_providers")
	testkit.Equal(t, required.String("helm", "version"), "~> 3.1, != 3.1.0")
	testkit.Equal(t, required.StringMap("dns"), map[string]string{"source": "acme/dns", "version": ">= 0.0.0"})
	testkit.Equal(t, len(tree.Maps("provider", "helm")), 1)
	defaults := tree.Maps("provider", "kubernetes")
	testkit.Equal(t, []any{len(defaults), defaults[0]["alias"], defaults[0]["config_context"]}, []any{1, nil, "c"})
	testkit.Equal(t, tree.String("//", "outputs", "dev", "name"), "name")
}

func TestAClusterBehindALocalValueMayNotExistAtPlanTime(t *testing.T) {
	const stack = "cluster: {host: {expression: local.host}, token: {variable: t}}\n" +
		"manifests: {a: {sources: [a.yaml], vars: {value: x}, engine: kubernetes}}"
	joined(t, stack, `locals { host = "a" }`)
	refuses(t, stack, "locals { host = a_b.c.id }\nresource \"a_b\" \"c\" {}", "kubernetes")
}

func TestTheOutputFollowsTheFolderAndKeepsWhatOthersPutThere(t *testing.T) {
	withFolder(t, "cluster: {context: c, engine: kubectl}", "")
	out := func(name string) string { return filepath.Join("cdktf.out/stacks/dev", name) }
	testkit.Write(t, "infra/m/old/a.txt", "")
	testkit.Write(t, "infra/m/b.txt", "first")
	testkit.Write(t, out("m/built.zip"), "Terraform's")
	testkit.Write(t, out("dropped.tf"), "# by hand")
	testkit.Write(t, "infra/terraform.tfstate", `{"resources": [{"mode": "managed"}]}`)
	_, err := synthesize(t, true)
	testkit.Refused(t, err, "run `mv infra/terraform.tfstate terraform.dev.tfstate`")
	testkit.OK(t, os.Rename("infra/terraform.tfstate", "terraform.dev.tfstate"))
	_, err = synthesize(t, true)
	testkit.OK(t, err)

	testkit.OK(t, os.RemoveAll("infra/m/old"))
	testkit.Write(t, "infra/m/b.txt", "second")
	testkit.Write(t, "infra/dropped.tf", "")
	_, err = synthesize(t, true)
	testkit.Refused(t, err, "infra/dropped.tf: would overwrite")
	testkit.Equal(t, testkit.Read(t, out("m/b.txt"))+testkit.Read(t, out("m/old/a.txt")), "first")

	testkit.OK(t, os.Remove("infra/dropped.tf"))
	_, err = synthesize(t, true)
	testkit.OK(t, err)
	left, _ := filepath.Glob(out("m/*"))
	testkit.Equal(t, left, []string{out("m/b.txt"), out("m/built.zip")})
	testkit.Equal(t, testkit.Read(t, out("m/b.txt"))+testkit.Read(t, out("dropped.tf")), "second# by hand")
}

// eachText calls visit for each string in YAML that is no key.
func eachText(node *yaml.Node, path string, visit func(node *yaml.Node, path string)) {
	if node.Tag == "!!str" {
		visit(node, path)
	}
	for i, inner := range node.Content {
		if node.Kind != yaml.MappingNode {
			eachText(inner, path, visit)
		} else if i%2 == 1 {
			eachText(inner, path+"."+node.Content[i-1].Value, visit)
		}
	}
}

func TestAnySettingTakesAnExpressionOrSaysThatItCannot(t *testing.T) {
	settings := testkit.Read(t, "testdata/settings.yaml")
	withFolder(t, settings, `variable "given" {}`)
	testkit.Write(t, "settings.env", "A=b")
	var root yaml.Node
	testkit.OK(t, yaml.Unmarshal([]byte(testkit.Read(t, stacks.FileName)), &root))
	_, err := synthesize(t, false)
	testkit.OK(t, err)
	eachText(&root, "", func(node *yaml.Node, path string) {
		plain := *node
		testkit.OK(t, node.Encode(map[string]string{"expression": "var.given"}))
		text, _ := yaml.Marshal(&root)
		*node = plain
		testkit.Write(t, stacks.FileName, string(text))
		trees, err := synthesize(t, false)
		encoded, _ := json.Marshal(trees)
		output := strings.ToLower(string(encoded))
		switch {
		case err != nil && (!strings.Contains(err.Error(), "known at synthesis") || strings.Contains(err.Error(), "TfToken")):
			t.Errorf("%s: %v", path, err)
		case err == nil && (!strings.Contains(output, "var.given") || strings.Contains(output, "tftoken")):
			t.Errorf("%s: the expression is lost", path)
		}
	})
}

func TestAStackGivesItsFolderVariablesAsText(t *testing.T) {
	give := func(variables string) error {
		withFolder(t, "", "variable \"zones\" {}\n")
		testkit.Write(t, stacks.FileName, "stacks:\n  dev:\n    terraform: {dir: infra, variables: {"+variables+"}}")
		_, err := synthesize(t, true)
		return err
	}
	testkit.OK(t, give(`zones: [1, "${a} \\ ${TfToken[TOKEN.1]}"]`))
	var given map[string][]any
	testkit.OK(t, json.Unmarshal([]byte(testkit.Read(t, "cdktf.out/stacks/dev/fluxstack.auto.tfvars.json")), &given))
	testkit.Equal(t, given["zones"], []any{1.0, `${a} \ ${TfToken[TOKEN.1]}`})
	testkit.Refused(t, give("zone: a"), "fluxstack.yaml:3:", "infra declares no such variable; did you mean zones?")
	testkit.Refused(t, give("zones: {expression: var.zones}"), "must be known at synthesis")

	withFolder(t, "", "variable \"zones\" {}\n")
	testkit.Write(t, stacks.FileName, "stacks: {dev: {terraform: {dir: infra, variables: {zones: a}}}}")
	testkit.Write(t, "infra/fluxstack.auto.tfvars.json", "{}")
	_, err := synthesize(t, false)
	testkit.Refused(t, err, "has a file of that name")
}
