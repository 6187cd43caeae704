//go:build cluster

package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/fluxstack/fluxstack/dev/lab/githost"
	"github.com/fluxstack/fluxstack/dev/lab/kube"
	"github.com/fluxstack/fluxstack/dev/lab/labtest"
	"github.com/fluxstack/fluxstack/dev/testkit"
)

func TestWhereGitHubRefusesDeployKeysFluxLogsInAsAnApp(t *testing.T) {
	const repository = "acme/fleet"
	f := withFlux(newProject(t, "terraform"))
	f.commit(repository, "main", map[string]string{"hello.yaml": configMap("hello", "by key")})
	f.commit("other/fleet", "main", map[string]string{"hello.yaml": configMap("other", "by App")})
	f.setenv("GITHUB_OWNER", "other")
	f.setenv("GITHUB_ORGANIZATION", "other")
	withKey := func(unregister bool) {
		f.synthFlux("url: %s\ndeployKey: {register: github, apiURL: %q, knownHosts: {scan: true}, unregister: %t}",
			f.host.SSHURL(repository), f.host.GitHubURL, unregister)
	}
	withKey(false)
	f.setenv("GITHUB_TOKEN", f.host.ActionsToken)
	f.applyFails("Resource not accessible by integration")
	personal := f.host.NewToken()
	f.setenv("GITHUB_TOKEN", personal)
	f.apply()
	f.expectOneKey(repository, mainSecret)
	testkit.Equal(t, len(f.host.Keys("other/fleet")), 0)

	// The key goes with its token. The next apply sees that, and asks for it again.
	f.host.DeleteToken(personal)
	f.host.SetRules(githost.Rules{NoDeployKeys: true})
	f.setenv("GITHUB_TOKEN", f.host.Token)
	f.applyFails("Deploy keys are disabled")
	withKey(true)
	f.apply()

	ours, theirs := must(f.host.InstallApp("acme")), must(f.host.InstallApp("other"))
	f.commit(repository, "main", map[string]string{"hello.yaml": configMap("hello", "by App")})
	f.write("git-ca.pem", f.host.CA)
	f.write("app.pem", asNotepadSaves(ours.PrivateKey))
	f.setenv("TF_VAR_key", theirs.PrivateKey)
	withApps := func(timeout string) {
		f.synth(`flux:
  release: {chart: %q}
  timeout: %s
  url: %s
  path: /
  credentials: {githubApp: {id: %d, privateKey: {file: app.pem}}, ca: {file: git-ca.pem}}
  repositories:
    other: {url: %q, credentials: {githubApp: {id: %d, installationID: %d, privateKey: {variable: key}}, ca: {file: git-ca.pem}}}
  kustomizations:
    other: {repository: other}`, f.chart, timeout, f.host.HTTPSURL(repository), ours.ID, f.host.HTTPSURL("other/fleet"), theirs.ID, theirs.InstallationID)
	}
	withApps("2m")
	f.converge()
	f.expectField("configmap hello", "by App", "data", "value")
	f.expectField("configmap other", "by App", "data", "value")
	f.expectUnseen(append(telling(ours.PrivateKey), telling(theirs.PrivateKey)...)...)

	// A new key is tried before the apply ends.
	f.setenv("TF_VAR_key", ours.PrivateKey)
	withApps("3s")
	f.applyFails("A JSON web token could not be decoded")
}

// No controller runs here, so nothing tries to reach a cloud.
func TestCloudIdentitiesReachTheSourcesAndTheirController(t *testing.T) {
	p := newProject(t, "tofu")
	labtest.Require(p, "flux")
	p.runWorkloads()
	chart := must(kube.FluxChart(p.TempDir()))
	const guid = "01234567-89ab-cdef-0123-456789abcdef"
	synth := func(role string) {
		p.synth(`flux:
  release: {chart: %q}
  wait: false
  controllers: [source, kustomize]
  workloadIdentity: {awsRoleARN: %q, gcpServiceAccount: flux@acme.iam.gserviceaccount.com, azureClientID: %s, azureTenantID: %[3]s}
  url: https://127.0.0.1/acme/platform/_git/fleet
  credentials: {provider: azure}
  repositories:
    aws: {url: "oci://127.0.0.1/fleet", credentials: {provider: aws}}
    gcp: {url: "oci://127.0.0.1/fleet", credentials: {provider: gcp}}
    azure: {url: "oci://127.0.0.1/fleet", credentials: {provider: azure}}`, chart, role, guid)
	}
	const controller, role = "flux-system/source-controller", "arn:aws:iam::111122223333:role/flux"
	synth(role)
	p.converge()
	p.expectField("gitrepository "+mainSecret, "azure", "spec", "provider")
	p.expectField("gitrepository "+mainSecret, "<nil>", "spec", "secretRef")
	for _, provider := range []string{"aws", "gcp", "azure"} {
		p.expectField("ocirepository flux-system/"+provider, provider, "spec", "provider")
	}
	for key, want := range map[string]string{
		"eks.amazonaws.com/role-arn": role, "iam.gke.io/gcp-service-account": "flux@acme.iam.gserviceaccount.com",
		"azure.workload.identity/client-id": guid, "azure.workload.identity/tenant-id": guid,
	} {
		p.expectField("serviceaccount "+controller, want, "metadata", "annotations", key)
	}
	p.expectField("deployment "+controller, "true", "spec", "template", "metadata", "labels", "azure.workload.identity/use")

	pod := p.field("deployment "+controller, "spec", "template")
	synth(role + "-next")
	p.apply()
	if p.field("deployment "+controller, "spec", "template") == pod {
		t.Error("a new role did not restart the controller")
	}
}

// withoutExpiresAt fits the stack to the pinned GitLab provider, which is older than that argument. Its value
// becomes the output expires_at.
func (p *project) withoutExpiresAt() {
	p.Helper()
	const config = "cdktf.out/stacks/dev/cdk.tf.json"
	p.fluxstack("synth")
	text := strings.Replace(string(must(os.ReadFile(filepath.Join(p.dir, config)))), ">= 18.1.0", ">= 16.4.1", 1)
	var tree map[string]any
	p.ok(json.Unmarshal([]byte(text), &tree))
	for _, block := range tree["resource"].(map[string]any)["gitlab_deploy_key"].(map[string]any) {
		key := block.(map[string]any)
		tree["output"].(map[string]any)["expires_at"] = map[string]any{"value": key["expires_at"]}
		delete(key, "expires_at")
		delete(key, "lifecycle")
	}
	p.write(config, string(must(json.Marshal(tree))))
	p.use("dev")
}

func TestAKeyThatExpiresSuitsGitLabsLimitAndIsRenewedByAnApply(t *testing.T) {
	const limit = 90 * 24 * time.Hour
	p := newProject(t, "tofu")
	f := &fluxProject{project: p, host: labtest.GitHost(t)}
	f.commit(fleet, "main", map[string]string{"README": ""})
	f.setenv("GITLAB_TOKEN", f.host.Token)
	f.write("chart/Chart.yaml", "apiVersion: v2\nname: flux\nversion: 1.13.3\n")
	f.describe("fluxV1: {url: %q, release: {chart: ./chart}, deployKey: {register: gitlab, apiURL: %q, knownHosts: {scan: true}, expiresInDays: 90}}",
		f.host.SSHURL(fleet), f.host.GitLabURL)
	f.withoutExpiresAt()
	expiry := func() time.Time {
		return must(time.Parse(time.RFC3339, fmt.Sprint(must(f.terraform.Outputs(f.ctx()))["expires_at"])))
	}
	f.converge()
	first, end := f.expectOneKey(fleet, "flux/flux-ssh"), expiry()
	if left := time.Until(end); left > limit || left < limit-time.Hour {
		t.Errorf("the key lasts %s", left)
	}

	// State as an apply of long ago would have left it.
	state := string(must(os.ReadFile(filepath.Join(f.dir, "terraform.dev.tfstate"))))
	state = regexp.MustCompile(`"period": ?"\d+"`).ReplaceAllString(state, `"period": "1"`)
	f.write("terraform.dev.tfstate", strings.ReplaceAll(state, end.Format(time.RFC3339), "2020-01-01T00:00:00Z"))
	f.converge()
	if f.expectOneKey(fleet, "flux/flux-ssh") == first || !expiry().After(end) {
		t.Errorf("want a new key that lasts beyond %s, got one until %s", end, expiry())
	}

	// The test makes the request that a newer provider would.
	f.host.SetRules(githost.Rules{MaxKeyLifetime: limit})
	key := f.host.Keys(fleet)[0]
	f.host.RemoveKey(key.Title)
	f.applyFails("an expiration date is required")
	body := must(json.Marshal(map[string]any{"title": key.Title, "key": key.PublicKey, "expires_at": expiry()}))
	request := must(http.NewRequestWithContext(f.ctx(), http.MethodPost,
		f.host.GitLabURL+"projects/"+url.PathEscape(fleet)+"/deploy_keys", bytes.NewReader(body)))
	request.Header.Set("Private-Token", f.host.Token)
	response, err := http.DefaultClient.Do(request)
	f.ok(err)
	defer response.Body.Close()
	testkit.Equal(t, response.StatusCode, http.StatusCreated)
}
