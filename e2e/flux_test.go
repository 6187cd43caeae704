//go:build cluster

package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/fluxstack/fluxstack/dev/lab/example"
	"github.com/fluxstack/fluxstack/dev/lab/githost"
	"github.com/fluxstack/fluxstack/dev/lab/kube"
	"github.com/fluxstack/fluxstack/dev/lab/labtest"
	"github.com/fluxstack/fluxstack/dev/lab/tools"
)

const fleet = "acme/team/fleet"

func configMap(name, value string) string {
	return fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: %s, namespace: default}\ndata: {value: %q}\n",
		name, value)
}

// fluxProject has a Git host, and Flux's real controllers start once their Deployments exist.
type fluxProject struct {
	*project
	host  *githost.Host
	chart string
}

func withFlux(p *project) *fluxProject {
	labtest.Require(p, kube.FluxTools...)
	f := &fluxProject{project: p, host: labtest.GitHost(p), chart: must(kube.FluxChart(p.TempDir()))}
	p.runWorkloads()
	must(p.cluster.RunFlux(p.Context()))
	p.setenv("GITLAB_TOKEN", f.host.Token)
	p.setenv("GITHUB_TOKEN", f.host.Token)
	return f
}

func (f *fluxProject) commit(repository, branch string, files map[string]string) string {
	return must(f.host.Commit(repository, branch, files))
}

func (f *fluxProject) synthFlux(format string, args ...any) {
	f.Helper()
	f.synth("flux:\n  release: {chart: %q}\n  timeout: 2m\n%s", f.chart, indent(fmt.Sprintf(format, args...), "  "))
}

// useExample copies the example project, and points it at this machine.
func (f *fluxProject) useExample(rotation string) {
	f.Helper()
	f.ok(example.Lab{Cluster: f.cluster, Host: f.host, Repository: fleet, Chart: f.chart, Rotation: rotation}.Copy("..", f.dir))
}

// expectOneKey requires that the host knows exactly the key in the cluster, and returns its private half.
func (f *fluxProject) expectOneKey(repository, secret string) (private string) {
	f.Helper()
	values, keys := f.secretValues(secret), f.host.Keys(repository)
	if len(keys) != 1 || keys[0].PublicKey != strings.TrimSpace(values["identity.pub"]) {
		f.Fatalf("the host has %v, and the cluster %q", keys, values["identity.pub"])
	}
	return values["identity"]
}

// telling returns a private key whole, and a line of it that no other key shares.
func telling(private string) []string { return []string{private, strings.Split(private, "\n")[4]} }

const mainSecret = "flux-system/flux-system"

func TestOneApplyTakesTheExampleFromEmptyToSyncedAndItsKeyHeals(t *testing.T) {
	onEither(t, func(p *project) {
		f := withFlux(p)
		f.commit(fleet, "main", map[string]string{"clusters/dev/hello.yaml": configMap("hello", "from Git")})
		f.useExample("first")
		f.resynth()
		f.apply(f.plan().File)
		f.expectField("configmap hello", "from Git", "data", "value")
		f.expectField("deployment platform/status-page", "1", "status", "availableReplicas")
		f.expectNoChanges()
		seen := telling(f.expectOneKey(fleet, mainSecret))
		if key := f.host.Keys(fleet)[0]; key.CanPush || !strings.HasPrefix(key.PublicKey, "ssh-ed25519 ") {
			f.Errorf("want a read-only Ed25519 key, got %+v", key)
		}
		expectNewKey := func() {
			f.Helper()
			f.converge()
			private := f.expectOneKey(fleet, mainSecret)
			if private == seen[len(seen)-2] {
				f.Fatal("the key did not change")
			}
			seen = append(seen, telling(private)...)
		}

		f.useExample("second")
		f.resynth()
		expectNewKey()

		f.kubectl("delete", "secret", "flux-system", "-n", "flux-system")
		expectNewKey()

		// The Secret is replaced, and the apply then stops short of the Git host.
		f.useExample("third")
		f.resynth()
		f.host.FailRegistration(true)
		f.applyFails("deploy_keys")
		f.host.FailRegistration(false)
		expectNewKey()

		// Ctrl-C, as soon as the old key is gone.
		f.useExample("fourth")
		f.resynth()
		f.cutOff(http.MethodDelete, func(pid int) error { return syscall.Kill(pid, syscall.SIGINT) })
		expectNewKey()

		f.expectUnseen(seen...)
		f.expectNowhereOnDisk(seen...)

		expectSame := f.watch("configmap hello", "crd kustomizations.kustomize.toolkit.fluxcd.io", "namespace flux-system")
		f.destroy()
		expectSame()
		f.expectGone("deployment flux-system/source-controller", "secret "+mainSecret, "kustomization "+mainSecret,
			"deployment platform/status-page")
		if keys := f.host.Keys(fleet); len(keys) > 0 {
			f.Errorf("destroy left %v registered", keys)
		}

		// What destroy left behind does not stand in the way of a new install.
		f.converge()
		expectSame()
	})
}

func TestTheCdktfCLIsSynthDeployAndDestroyTheExample(t *testing.T) {
	t.Parallel()
	for _, run := range matrix([]cdktfRun{{"cdktf", "tofu"}}, cdktfRun{"cdktf", "terraform"}, cdktfRun{"cdktn", "terraform"}) {
		t.Run(run.program+" with "+run.cli, func(t *testing.T) {
			labtest.Require(t, run.program)
			f := withFlux(newProject(t, run.cli))
			f.commit(fleet, "main", map[string]string{"clusters/dev/hello.yaml": configMap("hello", "from Git")})
			f.useExample("")
			f.write("cdktf.json", strings.Replace(string(must(os.ReadFile("../cdktf.json"))), "go run .", must(binary()), 1))
			f.setenv("TERRAFORM_BINARY_NAME", run.cli)
			program := must(tools.Path(run.program))
			f.run(program, "synth")
			output := f.run(program, "deploy", "dev", "--auto-approve", "--skip-provider-lock")
			f.expectField("configmap hello", "from Git", "data", "value")
			f.expectOneKey(fleet, mainSecret)
			if !strings.Contains(output, f.host.Keys(fleet)[0].PublicKey) {
				t.Errorf("deploy does not print the public key:\n%s", output)
			}
			must(os.Stat(filepath.Join(f.dir, "terraform.dev.tfstate")))
			f.run(program, "destroy", "dev", "--auto-approve", "--skip-provider-lock")
			f.get("configmap hello")
			f.expectGone("secret " + mainSecret)
		})
	}
}

func TestGitHubTakesEachKindOfKeyAndFluxFollowsEachKindOfRevision(t *testing.T) {
	onEither(t, func(p *project) {
		const repository = "acme/fleet"
		f := withFlux(p)
		commits := map[string]string{}
		for _, version := range []string{"1.0.0", "1.1.0", "2.0.0"} {
			commits[version] = f.commit(repository, "main", map[string]string{"hello.yaml": configMap("hello", version)})
			f.ok(f.host.Tag(repository, "v"+version, commits[version]))
		}
		f.commit(repository, "next", map[string]string{"hello.yaml": configMap("hello", "next")})
		f.write("known_hosts", f.host.KnownHosts)
		for _, step := range []struct{ revision, key, keyType, want string }{
			{"tag: v1.0.0", "algorithm: ecdsa", "ecdsa-sha2-nistp384", "1.0.0"},
			{`semver: "<2.0.0"`, "algorithm: rsa, push: true", "ssh-rsa", "1.1.0"},
			{"commit: " + commits["2.0.0"], "algorithm: rsa", "ssh-rsa", "2.0.0"},
			{"branch: next", "algorithm: rsa", "ssh-rsa", "next"},
		} {
			f.synthFlux("url: %s\n%s\ndeployKey: {register: github, apiURL: %q, knownHosts: {file: known_hosts}, %s}",
				f.host.SSHURL(repository), step.revision, f.host.GitHubURL, step.key)
			f.converge()
			f.expectField("configmap hello", step.want, "data", "value")
			f.expectOneKey(repository, mainSecret)
			key := f.host.Keys(repository)[0]
			if !strings.HasPrefix(key.PublicKey, step.keyType) || key.CanPush != strings.Contains(step.key, "push") {
				f.Errorf("with %s, registered %+v", step.key, key)
			}
		}

		f.synthFlux("url: %s\nuninstall: true\ndeployKey: {register: github, apiURL: %q, knownHosts: {file: known_hosts}}",
			f.host.SSHURL(repository), f.host.GitHubURL)
		f.converge()
		f.get("configmap hello")
		f.expectGone("deployment flux-system/source-controller")
		if keys := f.host.Keys(repository); len(keys) > 0 {
			f.Errorf("uninstall left %v registered", keys)
		}
	})
}

func TestAKeyThatIsOnlyOutputWorksOnceItIsRegisteredByHand(t *testing.T) {
	f := withFlux(newProject(t, "terraform"))
	f.commit(fleet, "main", map[string]string{"hello.yaml": configMap("hello", "from Git")})
	f.synthFlux("url: %s\ninterval: 2s\ndeployKey: {register: none, knownHosts: {text: %q}}", f.host.SSHURL(fleet),
		f.host.KnownHosts)
	f.converge()
	outputs := must(f.terraform.Outputs(f.ctx()))
	f.host.AddKey(fleet, githost.Key{Title: "by hand", PublicKey: fmt.Sprint(outputs["main_flux-system_flux-system_public_key"])})
	f.expectOneKey(fleet, mainSecret)
	f.eventually("Flux syncs", func() bool { return f.find("configmap hello") != nil })
}

func TestEveryApplyFailsUntilFluxHasSyncedAChange(t *testing.T) {
	onEitherAndOnKubectl(t, "terraform", func(p *project) {
		f := withFlux(p)
		f.commit(fleet, "main", map[string]string{"hello.yaml": configMap("hello", "main")})
		follow := func(branch, timeout string) {
			f.synth("flux: {release: {chart: %q}, url: %q, branch: %s, timeout: %s, teardown: true, deployKey: {register: gitlab, apiURL: %q, knownHosts: {scan: true}}}",
				f.chart, f.host.SSHURL(fleet), branch, timeout, f.host.GitLabURL)
		}
		follow("main", "2m")
		f.apply()
		expectSame := f.watch("configmap hello", "gitrepository "+mainSecret, "kustomization "+mainSecret)
		askByHand := func() {
			f.kubectl("annotate", "gitrepositories,kustomizations", "--all", "-n", "flux-system", "--overwrite",
				"reconcile.fluxcd.io/requestedAt=by-hand")
		}
		askByHand()
		f.expectNoChanges()

		follow("next", "3s")
		f.applyFails(waitRanOut(f.engine))
		f.applyFails(waitRanOut(f.engine))

		askByHand()
		f.commit(fleet, "next", map[string]string{"hello.yaml": configMap("hello", "next")})
		follow("next", "2m")
		f.converge()
		f.expectField("configmap hello", "next", "data", "value")
		expectSame()
	})
}
