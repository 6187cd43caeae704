//go:build cluster

package e2e

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fluxstack/fluxstack/dev/lab/tools"
)

func TestPrivateChartsInstallWithHelmsOwnLogin(t *testing.T) {
	onEither(t, func(p *project) {
		const password = "chart-password"
		// Helm's files are outside the user's home, so that all of that can be searched.
		p.setenv("HELM_CONFIG_HOME", p.TempDir())
		helm := func(args ...string) {
			command := p.command(must(tools.Path("helm")), args...)
			command.Stdin = strings.NewReader(password)
			if output, err := command.CombinedOutput(); err != nil {
				p.Fatalf("helm %v: %v\n%s", args, err, output)
			}
		}
		publish := func(version string) {
			p.writeChart(version)
			helm("package", "chart", "--version", version, "-d", "repository")
			helm("repo", "index", "repository")
		}
		publish("1.2.3")
		registry := p.startRegistry()
		registry.password = password
		registry.push("charts/app", "1.2.3", "application/vnd.cncf.helm.config.v1+json",
			`{"apiVersion":"v2","name":"app","version":"1.2.3"}`, "application/vnd.cncf.helm.chart.content.v1.tar+gzip",
			filepath.Join(p.dir, "repository/app-1.2.3.tgz"))
		// Test servers share one certificate, which the registry has made trusted.
		repository := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			if _, given, _ := request.BasicAuth(); given != password {
				w.WriteHeader(http.StatusUnauthorized)
				return
			}
			http.FileServer(http.Dir(filepath.Join(p.dir, "repository"))).ServeHTTP(w, request)
		}))
		p.Cleanup(repository.Close)
		use := func(from, version string) {
			p.synth("releases:\n  indexed: {repository: %q, chart: app, version: %s}\n  pushed: {repository: \"oci://%s/charts\", chart: app, version: 1.2.3}",
				from, version, registry.host)
		}

		helm("repo", "add", "acme", repository.URL, "--username", "robot", "--password-stdin")
		helm("registry", "login", registry.host, "--username", "robot", "--password-stdin")
		use(repository.URL, "1.2.3")
		p.applyFails("401 Unauthorized")
		use("alias:acme", "1.2.3")
		p.apply(p.plan().File)
		expectSame := p.watch("configmap indexed", "configmap pushed")

		publish("1.3.0")
		use("alias:acme", "1.3.0")
		p.applyFails("helm repo update")
		helm("repo", "update")
		p.converge()
		p.expectField("configmap indexed", "1.3.0", "metadata", "labels", "chart")
		expectSame()
		p.expectUnseen(password)
		p.expectNowhereOnDisk(password, "robot:"+password)
	})
}
