//go:build cluster

package e2e

import (
	"crypto/ed25519"
	"encoding/pem"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"

	"github.com/fluxstack/fluxstack/dev/lab/githost"
	"github.com/fluxstack/fluxstack/dev/lab/labtest"
)

func TestFluxSyncsFromEveryKindOfSourceInOneApply(t *testing.T) {
	onEither(t, func(p *project) {
		f := withFlux(p)
		for _, name := range []string{"password", "bearer", "public", "own-key", "existing"} {
			f.commit("acme/"+name, "main", map[string]string{"hello.yaml": configMap(name, "synced")})
		}
		f.host.SetPublic("acme/public")
		encrypted, ageKey := sopsSecret("decrypted", "sops-password")
		f.commit(fleet, "main", map[string]string{
			"base/secret.yaml": encrypted,
			"apps/app.yaml":    configMap("substituted", "${region}-${tier}-${pin}"),
		})

		public, private, err := ed25519.GenerateKey(nil)
		f.ok(err)
		ownKey := string(pem.EncodeToMemory(must(ssh.MarshalPrivateKey(private, ""))))
		f.write("id_ed25519", asNotepadSaves(ownKey))
		f.host.AddKey("acme/own-key",
			githost.Key{Title: "mine",
				PublicKey: strings.TrimSpace(string(ssh.MarshalAuthorizedKey(must(ssh.NewPublicKey(public)))))})

		registry := f.startRegistry()
		registry.password = f.host.Token
		f.write("artifact/hello.yaml", configMap("oci", "synced"))
		f.run("tar", "czf", "artifact.tgz", "-C", "artifact", "hello.yaml")
		registry.push("manifests", "latest", "application/vnd.cncf.flux.config.v1+json", "{}",
			"application/vnd.cncf.flux.content.v1.tar+gzip", filepath.Join(f.dir, "artifact.tgz"))

		f.write("git-ca.pem", f.host.CA)
		f.write("windows-ca.pem", asNotepadSaves(f.host.CA))
		f.write("age.key", asPowerShellSaves(ageKey+"\n"))
		f.write("known_hosts", f.host.KnownHosts)
		f.write("settings.yaml", documents(
			"apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings, namespace: flux-system}\ndata: {tier: gold}\n",
			"apiVersion: v1\nkind: Secret\nmetadata: {name: pins, namespace: flux-system}\nstringData: {pin: x7}\n"))
		f.setenv("TF_VAR_token", f.host.Token)
		f.setenv("TF_VAR_key", ownKey)
		f.synth(`flux:
  release: {chart: %q}
  timeout: 2m
  url: %s
  deployKey: {register: gitlab, apiURL: %q, token: {variable: token}, knownHosts: {file: known_hosts}}
  ageKey: {file: age.key}
  repositories:
    password: {url: %s, credentials: {password: {variable: token}, ca: {file: git-ca.pem}}}
    bearer: {url: %s, credentials: {bearerToken: {variable: token}, ca: {file: git-ca.pem}}}
    public: {url: %s, credentials: {ca: {file: windows-ca.pem}}}
    own-key: {url: %s, deployKey: {privateKey: {file: id_ed25519}, knownHosts: {file: known_hosts}}}
    own-variable: {url: %s, deployKey: {privateKey: {variable: key}, knownHosts: {file: known_hosts}}}
    existing: {url: %s, existingSecret: mine}
    oci: {url: "oci://%s/manifests", credentials: {username: robot, password: {variable: token}, ca: {file: registry-ca.pem}}}
  kustomizations:
    base: {path: base}
    apps: {path: ./apps/, dependsOn: [base], waitForHealth: true, substitute: {region: eu}, substituteFrom: [{configMap: settings}, {secret: pins}]}
    password: {repository: password}
    bearer: {repository: bearer}
    public: {repository: public}
    own-key: {repository: own-key}
    existing: {repository: existing}
    oci: {repository: oci}
manifests:
  settings: {sources: [settings.yaml]}
secrets:
  mine: {namespace: flux-system, data: {username: git, password: {variable: token}, ca.crt: {file: git-ca.pem}}}`,
			f.chart, f.host.SSHURL(fleet), f.host.GitLabURL, f.host.HTTPSURL("acme/password"),
			f.host.HTTPSURL("acme/bearer"), f.host.HTTPSURL("acme/public"), f.host.SSHURL("acme/own-key"),
			f.host.SSHURL("acme/own-key"), f.host.HTTPSURL("acme/existing"), registry.host)
		f.converge()
		for _, name := range []string{"password", "bearer", "public", "own-key", "existing", "oci"} {
			f.expectField("configmap "+name, "synced", "data", "value")
		}
		f.expectField("configmap substituted", "eu-gold-x7", "data", "value")
		f.expectValues("decrypted", map[string]string{"password": "sops-password"})
		f.expectUnseen(append(telling(ownKey), f.host.Token, ageKey)...)
		f.destroy()
		f.watch("configmap oci", "secret decrypted")
	})
}

func TestAChangedPasswordIsTriedBeforeTheApplyEnds(t *testing.T) {
	t.Parallel()
	t.Run("native", func(t *testing.T) { changePassword(withFlux(newProject(t, "tofu"))) })
	t.Run("kubectl", func(t *testing.T) { changePassword(withFlux(newKubectlProject(t, "tofu"))) })
}

func changePassword(f *fluxProject) {
	f.commit(fleet, "main", map[string]string{"hello.yaml": configMap("hello", "from Git")})
	f.write("git-ca.pem", f.host.CA)
	_, ageKey := sopsSecret("unused", "unused")
	f.setenv("TF_VAR_age", ageKey)
	f.setenv("TF_VAR_token", f.host.Token)
	synth := func(timeout string) {
		f.synth("flux: {release: {chart: %q}, url: %q, timeout: %s, ageKey: {variable: age}, credentials: {password: {variable: token}, ca: {file: git-ca.pem}}}",
			f.chart, f.host.HTTPSURL(fleet), timeout)
	}
	synth("2m")
	f.converge()
	expectSame := f.watch("gitrepository flux-system/flux-system", "kustomization flux-system/flux-system", "configmap hello")

	f.setenv("TF_VAR_token", "mistyped")
	synth("2s")
	f.applyFails(waitRanOut(f.engine))

	f.setenv("TF_VAR_age", ageKey+"\n# changed")
	f.setenv("TF_VAR_token", f.host.Token)
	synth("2m")
	f.converge()
	expectSame()
}

func TestFluxMovesFromADeployKeyToHTTPSAndKeepsItsWorkloads(t *testing.T) {
	f := withFlux(newProject(t, "tofu"))
	f.commit(fleet, "main", map[string]string{"hello.yaml": configMap("hello", "from Git")})
	withKey := func(unregister bool) {
		f.synthFlux("url: %s\nteardown: true\ndeployKey: {register: gitlab, apiURL: %q, knownHosts: {scan: true}, unregister: %t}",
			f.host.SSHURL(fleet), f.host.GitLabURL, unregister)
		f.apply()
	}
	withKey(false)
	expectSame := f.watch("gitrepository "+mainSecret, "kustomization "+mainSecret, "configmap hello")
	withKey(true)
	if keys := f.host.Keys(fleet); len(keys) > 0 {
		f.Errorf("unregister left %v registered", keys)
	}

	f.commit(fleet, "main", map[string]string{"hello.yaml": configMap("hello", "over HTTPS")})
	f.write("git-ca.pem", f.host.CA)
	f.setenv("TF_VAR_token", f.host.Token)
	f.synthFlux("url: %s\nteardown: true\ncredentials: {password: {variable: token}, ca: {file: git-ca.pem}}",
		f.host.HTTPSURL(fleet))
	f.converge()
	f.expectField("configmap hello", "over HTTPS", "data", "value")
	f.expectGone("secret " + mainSecret)
	expectSame()
}

func TestAFullTeardownTakesWorkloadsDefinitionsAndTheNamespace(t *testing.T) {
	onEither(t, func(p *project) {
		f := withFlux(p)
		f.commit(fleet, "main", map[string]string{"hello.yaml": configMap("hello", "from Git")})
		for _, teardown := range []bool{true, false, true} {
			f.synthFlux("url: %s\nteardown: %t\ncontrollers: [source, kustomize]\ndeployKey: {register: gitlab, apiURL: %q, knownHosts: {scan: true}}",
				f.host.SSHURL(fleet), teardown, f.host.GitLabURL)
			f.converge()
			f.get("configmap hello")
		}
		f.expectGone("deployment flux-system/helm-controller")
		f.destroy()
		f.expectGone("configmap hello", "crd kustomizations.kustomize.toolkit.fluxcd.io", "namespace flux-system")
	})
}

// Flux v1 cannot run here, so a stand-in chart mounts the Secret as the published one does. Its values are
// the published chart's own.
func TestFluxV1StartsWithItsDeployKeyInPlace(t *testing.T) {
	onEither(t, func(p *project) {
		host := labtest.GitHost(p)
		must(host.Commit(fleet, "main", map[string]string{"README": ""}))
		p.runWorkloads()
		p.setenv("GITLAB_TOKEN", host.Token)
		chart := os.Getenv("FLUXSTACK_FLUX_V1_CHART")
		if chart == "" {
			chart = "./chart"
			p.write("chart/Chart.yaml", "apiVersion: v2\nname: flux\nversion: 1.13.3\n")
			p.write("chart/values.yaml", string(must(os.ReadFile(labtest.Shared(p, "chart-values/flux-1.13.3.values.yaml")))))
			p.write("chart/templates/flux.yaml", `apiVersion: apps/v1
kind: Deployment
metadata: {name: flux}
spec:
  selector: {matchLabels: {app: flux}}
  template:
    metadata: {labels: {app: flux}, annotations: {{ toJson .Values.annotations }}}
    spec:
      volumes: [{name: key, secret: {secretName: {{ .Values.git.secretName }}}}]
      containers:
      - name: flux
        image: flux
        args: ["--git-url={{ .Values.git.url }}", "--git-readonly={{ .Values.git.readonly }}", "--sync-garbage-collection={{ .Values.syncGarbageCollection.enabled }}"]
`)
		}
		f := &fluxProject{project: p, host: host}
		var pods []string
		for _, rotation := range []string{"first", "second"} {
			p.synth("fluxV1:\n  url: %s\n  garbageCollection: true\n  release: {chart: %q}\n  deployKey: {register: gitlab, apiURL: %q, knownHosts: {scan: true}, rotation: %s}",
				host.SSHURL(fleet), chart, host.GitLabURL, rotation)
			p.converge()
			f.expectOneKey(fleet, "flux/flux-ssh")
			pods = append(pods, p.field("deployment flux/flux", "spec", "template"))
		}
		for _, want := range []string{"--git-url=" + host.SSHURL(fleet), "--git-readonly=true", "--sync-garbage-collection=true", "secretName:flux-ssh"} {
			if !strings.Contains(pods[0], want) {
				p.Errorf("the pod lacks %s: %s", want, pods[0])
			}
		}
		if pods[0] == pods[1] {
			p.Error("a new key did not restart Flux")
		}
	})
}
