//go:build cluster

package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
)

func TestAPlanShowsEachHandEditAndNothingOfOthers(t *testing.T) {
	onEither(t, func(p *project) {
		source := must(filepath.Abs("testdata/drift"))
		p.synth("manifests:\n  app: {sources: [%q]}", source)
		if text := p.planShows(`schema = "(3 fields)"`); strings.Contains(text, "openAPIV3Schema") {
			p.Errorf("a new CRD shows its schema: %s", text)
		}
		p.converge()
		p.kubectl("annotate", "configmap", "space", "theirs=annotation")
		p.kubectl("patch", "configmap", "space", "-p", `{"data":{"their-key":"x"}}`)
		p.expectNoChanges()

		merge := func(kind, name, patch string) { p.kubectl("patch", kind, name, "--type=merge", "-p", patch) }
		merge("netpol", "deny-all", `{"spec":{"podSelector":{"matchLabels":{"app":"nothing"}}}}`)
		merge("service", "sel", `{"spec":{"selector":{"track":"canary"}}}`)
		merge("configmap", "space", `{"data":{"word":"edited"}}`)
		merge("database", "free", `{"spec":{"settings":{"port":"80"}}}`)
		p.kubectl("patch", "netpol", "from-web", "--type=json", "-p",
			`[{"op":"add","path":"/spec/ingress/0/from/0/namespaceSelector","value":{}}]`)
		p.kubectl("patch", "crd", "allowlists.lab.test", "--type=json", "-p",
			`[{"op":"replace","path":"/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/size/type","value":"string"}]`)
		text := p.planShows(`- app = "nothing"`, `- track = "canary"`, `word = "edited" -> "abc"`, `port = "80" -> 80`,
			`- namespaceSelector = {}`, `type = "string" -> "integer"`)
		for _, noise := range []string{"theirs", "their-key", "Warning", "outside of", "fluxstack/stack", "clusterIP", "preserve-unknown"} {
			if strings.Contains(text, noise) {
				p.Errorf("the plan shows %s: %s", noise, text)
			}
		}
		p.converge()
		p.expectMatchesKubectl("-f", source)
		p.expectField("configmap space", "x", "data", "their-key")
		if refresh := must(p.terraform.Plan(p.ctx(), "-refresh-only")); len(refresh.JSON.ResourceDrift) > 0 {
			p.Errorf("a refresh finds drift where there is none:\n%s", refresh.Text)
		}
	})
}

func TestWhatTheServerWouldRejectFailsThePlan(t *testing.T) {
	onEither(t, func(p *project) {
		service := func(namespace string, port int) string {
			return fmt.Sprintf("apiVersion: v1\nkind: Service\nmetadata: {name: web, namespace: %s}\nspec: {ports: [{port: %d}]}",
				namespace, port)
		}
		namespace := "apiVersion: v1\nkind: Namespace\nmetadata: {name: apps}"
		p.declare("", namespace, service("apps", 70000))
		p.planFails("app.yaml:5: Service apps/web:", "must be between 1 and 65535")
		p.declare("", namespace, service("aps", 80), service("default", 70001))
		p.planFails("Service aps/web: the namespace aps does not exist", "Service default/web:")
		p.declare("", "apiVersion: lab.test/v1\nkind: Missing\nmetadata: {name: one}")
		p.planFails("app.yaml:1: Missing.lab.test one: the cluster does not serve Missing in lab.test/v1")

		p.declare("", configMapYAML("frozen", "1"))
		p.converge()
		allow := p.deny("configmaps", "frozen")
		p.declare("", configMapYAML("frozen", "2"))
		p.planFails("app.yaml:1: ConfigMap default/frozen:", "denied request: frozen")
		allow()
		p.converge()
	})
}

func TestAnImmutableFieldIsNamedAndReplacedOnlyByRule(t *testing.T) {
	onEither(t, func(p *project) {
		p.runWorkloads()
		p.declare("", jobYAML("migrate", "1", ""))
		p.converge()
		same, first := p.watch("job migrate"), p.field("job migrate", "metadata", "uid")
		p.declare("", jobYAML("migrate", "2", ""))
		p.planFails("app.yaml:1: Job default/migrate: spec.template cannot be changed", "replace: true")
		p.declare("rules: [{replace: true, keep: true}],", jobYAML("migrate", "2", ""))
		p.planFails("It is kept, so it is never replaced")
		p.declare("rules: [{replace: true}],", jobYAML("migrate", "2", "parallelism: -1,"))
		p.planFails("spec.parallelism")
		same()

		p.declare("rules: [{replace: true}],", jobYAML("migrate", "2", ""))
		p.planShows(`image = "app:1" -> "app:2"`, "is deleted and made again, as spec.template cannot be changed")
		p.converge()
		if p.field("job migrate", "metadata", "uid") == first {
			p.Error("the Job was not made again")
		}
	})
}

func TestAnUnchangedObjectCostsAPlanNoRequestOfItsOwn(t *testing.T) {
	p := newProject(t, "terraform")
	proxy, clusterLine := p.throughProxy()
	var objects []string
	for i := range 50 {
		objects = append(objects, configMapYAML(fmt.Sprintf("many-%d", i), "1"))
	}
	for i := range 4 {
		objects = append(objects, deploymentYAML(fmt.Sprintf("many-%d", i), "1"))
	}
	p.write("app.yaml", inOneFile(objects...))
	p.synth("%smanifests:\n  app: {sources: [app.yaml], wait: false}", clusterLine)
	p.apply()
	// The Deployments' status changes only now.
	p.runWorkloads()
	p.kubectl("rollout", "status", "deployment")
	var named atomic.Int64
	proxy.Intercept(func(_ http.ResponseWriter, r *http.Request) bool {
		if strings.Contains(r.URL.Path, "/many-") {
			named.Add(1)
		}
		return false
	})
	p.kubectl("label", "configmap", "many-7", "theirs=label")
	p.expectNoChanges()
	if named.Load() != 2 {
		p.Errorf("the plan made %d requests for single objects, want a read and a dry run of the one that was touched",
			named.Load())
	}
}

func TestASavedPlanIsRefusedOnceItsObjectsHaveBeenSynthesizedAgain(t *testing.T) {
	onEither(t, func(p *project) {
		p.declare("", configMapYAML("one", "reviewed"))
		reviewed := p.plan()
		p.declare("", configMapYAML("one", "later"))
		_, err := p.terraform.Apply(p.ctx(), reviewed.File)
		p.expectError(err, "has changed since this plan was made")
		p.expectGone("configmap one")
	})
}

func TestAnEditOrADefaultThatClashesWithTheDeclarationIsUndone(t *testing.T) {
	onEither(t, func(p *project) {
		service := "apiVersion: v1\nkind: Service\nmetadata: {name: web}\nspec: {ports: [{name: http, port: 80}]}"
		const probe = "livenessProbe: {httpGet: {port: 80}},"
		p.declare("wait: false,", service, workloadYAML("Deployment", "web", "1", "", probe))
		p.apply()
		same := p.watch("service web", "deployment web")
		p.kubectl("patch", "service", "web", "--type=json", "-p", `[{"op":"replace","path":"/spec/ports/0/port","value":81}]`)
		p.kubectl("patch", "deployment", "web", "--type=json", "-p",
			`[{"op":"replace","path":"/spec/template/spec/containers/0/livenessProbe","value":{"tcpSocket":{"port":80}}}]`)
		p.planShows("port = 81 -> 80", "- tcpSocket")
		p.converge()
		p.expectMatchesKubectl("-f", "app.yaml")
		p.declare("wait: false,", service, workloadYAML("Deployment", "web", "1", "strategy: {type: Recreate},", ""))
		p.converge()
		p.expectField("deployment web", "map[type:Recreate]", "spec", "strategy")
		same()
	})
}

func TestWhatAnotherChangeOfTheSameApplyMakesValidIsApplied(t *testing.T) {
	p := newProject(t, "terraform")
	definitions := string(must(os.ReadFile("testdata/drift/crds.yaml")))
	for round := range 4 {
		field := fmt.Sprint("field", round)
		service := func(name string, holdsPort bool) string {
			port := map[bool]int{true: 30080, false: 30081 + round}[holdsPort]
			return fmt.Sprintf("apiVersion: v1\nkind: Service\nmetadata: {name: %s}\nspec: {type: NodePort, ports: [{port: 80, nodePort: %d}]}",
				name, port)
		}
		definitions = strings.ReplaceAll(definitions, "size: {", field+": {type: integer}\n              size: {")
		database := fmt.Sprintf("apiVersion: lab.test/v1\nkind: Database\nmetadata: {name: orders}\nspec: {%s: 1}", field)
		p.declare("", definitions, database, service("even", round%2 == 0), service("odd", round%2 == 1))
		p.apply()
		p.expectField("database orders", "1", "spec", field)
	}
	p.expectNoChanges()
}
