//go:build cluster

package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

const (
	udpPort = "{name: udp, port: 53, protocol: UDP}"
	tcpPort = "{name: tcp, port: 53, protocol: TCP}"
)

func TestAReleaseEndsAsItsChartSaysWhateverFailedBefore(t *testing.T) {
	p := newProject(t, "terraform")
	use := func(version, crd string, templates ...string) {
		p.chartOf("chart", version, templates...)
		p.write("chart/crds/gears.yaml", crd)
		p.synth("releases:\n  app: {chart: chart}")
	}
	use("1.0.0", gearCRD("size"), configMapYAML("app", "1"), serviceYAML(udpPort), gearYAML("size: s"))
	p.converge()
	same := p.watch("configmap app", "service dns", "gear first")

	withField := "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: app}\ndata: {value: '1', stray: 'yes'}"
	use("1.0.0", gearCRD("size"), withField, configMapYAML("stray", "1"), serviceYAML(udpPort), gearYAML("size: s"), rejectedYAML)
	p.applyFails("Invalid value")
	p.expectField("configmap app", "yes", "data", "stray")
	use("1.0.0", gearCRD("size"), configMapYAML("app", "1"), serviceYAML(udpPort), gearYAML("size: s"))
	p.planShows("revision 2 is failed")
	p.converge()
	p.expectField("configmap app", "map[value:1]", "data")
	p.expectGone("configmap stray")

	// Helm merges ports by their number alone, and never upgrades a CRD.
	use("2.0.0", gearCRD("size", "colour"), configMapYAML("app", "1"), serviceYAML(udpPort+", "+tcpPort),
		gearYAML("size: s, colour: red"))
	p.converge()
	p.expectField("gear first", "red", "spec", "colour")
	if ports := p.field("service dns", "spec", "ports"); !strings.Contains(ports, "TCP") || !strings.Contains(ports, "UDP") {
		p.Fatalf("the Service has the ports %s", ports)
	}

	p.kubectl("patch", "crd", "gears.example.com", "--type=json", "-p",
		`[{"op":"remove","path":"/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/colour"}]`)
	p.planShows("CustomResourceDefinition gears.example.com: was edited")
	p.converge()
	p.expectField("gear first", "red", "spec", "colour")
	same()
}

func TestAnEditToAReleaseShowsInThePlanAndIsMended(t *testing.T) {
	onEither(t, func(p *project) {
		p.runWorkloads()
		twice := workloadYAML("Deployment", "twice", "1", "", "env: [{name: A, value: a}, {name: A, value: b}],")
		p.chartOf("chart", "1.0.0",
			"apiVersion: v1\nkind: ConfigMap\nmetadata: {name: app, annotations: null}\ndata: {word: {{ .Values.word }}, theirs: chart}",
			"apiVersion: v1\nkind: Secret\nmetadata: {name: app}\nstringData: {password: in-the-chart, filled: ''}",
			deploymentYAML("web", "1"), twice)
		p.synth("releases:\n  app: {chart: chart, values: {word: declared}, leaveFields: {ConfigMap/app: [data.theirs]}}")
		p.converge()

		// None of these is drift.
		p.kubectl("patch", "configmap", "app", "-p", `{"data":{"theirs":"controller","added":"controller"}}`)
		p.kubectl("patch", "secret", "app", "-p", `{"stringData":{"filled":"by-a-controller"}}`)
		p.expectNoChanges()

		p.kubectl("patch", "secret", "app", "-p", `{"stringData":{"password":"by-hand"}}`)
		p.kubectl("set", "image", "deployment/web", "app=app:2")
		p.kubectl("delete", "deployment", "twice")
		p.planShows("Secret default/app: differs from the chart in data.password", "Deployment default/twice: was deleted",
			"Deployment default/web: differs from the chart in spec.template.spec.containers.0.image")
		p.expectChanges("update fluxstack_after_release.")
		p.converge()
		p.kubectl("label", "secret", "app", "touched=yes")
		p.expectNoChanges()
		p.expectField("secret app", "map[filled:YnktYS1jb250cm9sbGVy password:aW4tdGhlLWNoYXJ0]", "data")
		p.expectField("configmap app", "map[added:controller theirs:controller word:declared]", "data")
		p.expectField("deployment web", "1", "status", "updatedReplicas")
		p.get("deployment twice")

		p.helm("upgrade", "app", "chart", "--reuse-values", "--set", "word=byhand", "--server-side=false")
		p.planShows("revision 2 was made outside Terraform")
		p.converge()
		p.expectField("configmap app", "declared", "data", "word")
	})
}

func TestAnExpiredLoginOrAKilledApplyNeedsNoRepair(t *testing.T) {
	p := newProject(t, "terraform")
	proxy, clusterLine := p.throughProxy()
	use := func(version, value string) {
		p.chartOf("chart", version, configMapYAML("app", value))
		p.synth("%sreleases:\n  app: {chart: chart}", clusterLine)
	}
	// killAt ends an apply when Helm first writes the chart's object, with its revision pending.
	killAt := func(method string) {
		apply := p.terraform.Command(p.ctx(), "apply", "-auto-approve")
		p.ok(apply.Start())
		var once sync.Once
		proxy.Intercept(func(_ http.ResponseWriter, r *http.Request) bool {
			isIt := r.Method == method && strings.Contains(r.URL.Path, "/configmaps")
			if isIt {
				once.Do(func() { _ = killGroup(apply.Process.Pid) })
			}
			return isIt
		})
		if apply.Wait() == nil {
			p.Fatal("the apply was not cut off")
		}
		proxy.Intercept(nil)
	}
	use("1.0.0", "1")
	killAt(http.MethodPost)
	p.expectField("secret sh.helm.release.v1.app.v1", "pending-install", "metadata", "labels", "status")
	p.converge()
	same := p.watch("configmap app")

	use("1.0.0", "2")
	killAt(http.MethodPatch)
	p.converge()
	p.expectField("configmap app", "2", "data", "value")

	proxy.Intercept(func(w http.ResponseWriter, _ *http.Request) bool {
		w.WriteHeader(http.StatusUnauthorized)
		return true
	})
	p.applyFails("provide credentials")
	proxy.Intercept(nil)
	p.expectNoChanges()

	// State may also lose a release to an apply that is killed just after the install.
	address := strings.Fields(p.run(p.terraform.Command(p.ctx()).Path, "-chdir="+p.stackDir("dev"), "state", "list"))
	p.run(p.terraform.Command(p.ctx()).Path, "-chdir="+p.stackDir("dev"), "state", "rm", address[len(address)-1])
	p.expectChanges("create helm_release.", "update fluxstack_after_release.")
	p.converge()
	use("2.0.0", "3")
	p.converge()
	p.expectField("configmap app", "3", "data", "value")
	same()
}

func TestSecretValuesAndNotesStayOutOfStateAndPlans(t *testing.T) {
	onEither(t, func(p *project) {
		const awkward = `{first-secret,\n ${x} "{{ y }}" \`
		use := func(literal, extra string) {
			p.chartOf("chart", "1.0.0", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: app}\n"+
				`data: {key: {{ .Values.auth.apiKey | quote }}, other: {{ index .Values "a.b" | quote }}, user: {{ .Values.auth.user }}}`,
				extra)
			p.write("chart/templates/NOTES.txt",
				`{{ if eq .Values.auth.user "root" }}{{ fail "not as root" }}{{ end }}Log in with {{ .Values.auth.apiKey }}`)
			p.synth("releases:\n  app: {chart: chart, values: {auth: {user: me}}, secretValues: {auth.apiKey: {variable: key}, 'a\\.b': %q}}",
				literal)
		}
		p.setenv("TF_VAR_key", awkward)
		use("literal-secret", "")
		p.converge()
		p.expectField("configmap app", awkward, "data", "key")
		p.expectField("configmap app", "literal-secret", "data", "other")

		p.setenv("TF_VAR_key", "second-secret")
		p.planShows(`"auth.apiKey" = "(hidden)" -> (known after apply)`)
		p.converge()
		p.expectField("configmap app", "second-secret", "data", "key")

		// An upgrade for another reason has them too, and a failed one shows them nowhere.
		use("literal-secret", rejectedYAML)
		p.applyFails("Invalid value")
		p.plan()
		use("literal-secret", configMapYAML("more", "1"))
		p.converge()
		p.expectField("configmap app", "second-secret", "data", "key")
		config := string(must(os.ReadFile(filepath.Join(p.stackDir("dev"), "cdk.tf.json"))))
		for _, secret := range []string{"first-secret", "second-secret", "literal-secret", "Log in with"} {
			if strings.Contains(p.state()+p.printed.String()+config, secret) {
				p.Errorf("state, a plan or the config holds %q", secret)
			}
		}

		p.synth("releases:\n  app: {chart: chart, values: {auth: {user: root, apiKey: none}}}")
		p.applyFails("not as root")
	})
}

func TestASavedPlanIsRefusedOnceItsChartHasChanged(t *testing.T) {
	p := newProject(t, "tofu")
	kubeconfig := must(p.cluster.NamespaceAdmin("team"))
	use := func(value string) {
		p.chartOf("chart", "1.0.0", configMapYAML("app", value))
		p.write("beside.yaml", configMapYAML("beside", "1"))
		p.synth(`cluster: {kubeconfig: %q, context: %s}
releases: {app: {chart: chart, namespace: team}}
manifests: {beside: {namespace: team, sources: [beside.yaml]}}`, kubeconfig, p.cluster.Context)
	}
	// This user may not create the namespace, which exists.
	use("1")
	p.converge()
	use("2")
	p.ok(p.terraform.Command(p.ctx(), "plan", "-out=reviewed").Run())
	use("3")
	_, err := p.terraform.Apply(p.ctx(), "reviewed")
	p.expectError(err, "has changed since this plan was made")
	p.expectField("configmap team/app", "1", "data", "value")
}

func TestAReleaseOfTheHelmProgramIsRefusedUntilItIsAdopted(t *testing.T) {
	p := newProject(t, "terraform")
	p.chartOf("chart", "1.0.0", configMapYAML("app", "{{ .Values.word }}"))
	p.helm("install", "app", "chart", "--set", "word=theirs")
	same := p.watch("configmap app")
	use := func(settings string) { p.synth("releases:\n  app: {chart: chart, %s}", settings) }

	p.declare("", configMapYAML("app", "taken"))
	p.planFails("belongs to the Helm release default/app, which would delete it", "adopt: true")
	use("values: {word: ours}")
	p.planFails("was not installed by this stack", "set adopt: true")
	use("adopt: true")
	p.planFails("has values, and this stack gives it none", "helm get values app")
	use("adopt: true, values: {word: ours}")
	p.converge()
	p.expectField("configmap app", "ours", "data", "value")
	p.chartOf("chart", "2.0.0", configMapYAML("app", "{{ .Values.word }}"))
	use("values: {word: later}")
	p.converge()
	p.expectField("configmap app", "later", "data", "value")
	same()

	// To the stack, this is what the wrong cluster looks like.
	p.helm("uninstall", "app")
	p.helm("install", "app", "chart", "--set", "word=theirs")
	p.planFails("was not installed by this stack")
	_, err := p.terraform.Destroy(p.ctx())
	p.expectError(err, "was not installed by this stack")
	p.synth("secrets: {other: {data: {a: b}}}")
	p.planFails("was not installed by this stack", "terraform state rm")
	p.expectField("configmap app", "theirs", "data", "value")
}
