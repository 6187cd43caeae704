package chart_test

import (
	"context"
	"crypto/tls"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/provider/chart"
)

func TestPathsStartAtTheWorkingDirectory(t *testing.T) {
	isolate(t)
	t.Chdir(testkit.Dir(t, map[string]string{
		"charts/app/Chart.yaml":  chartYAML("app", "1.0.0"),
		"charts/app/crds/a.yaml": crd("local"),
		"app.tgz":                testkit.Read(t, archive(t, "2.0.0")),
	}))
	expect(t, chart.Source{Chart: "./charts/app"}, "local")
	expect(t, chart.Source{Repository: "./charts", Chart: "app"}, "local")
	expect(t, chart.Source{Chart: "app.tgz", Version: "9.0.0"}, "of-2.0.0")
	expectRefused(t, chart.Source{Chart: "./gone"}, "chart ./gone: ", "stat ./gone")
}

func TestARepositoryGivesTheVersion(t *testing.T) {
	isolate(t)
	scratch := t.TempDir()
	url := serve(t, repository(t, ""))
	t.Setenv("TMPDIR", scratch)
	for version, want := range map[string]string{"1.0.0": "of-v1.0.0", "v1.0.0": "of-v1.0.0", "v2.0.0": "of-2.0.0"} {
		expect(t, chart.Source{Repository: url, Chart: "app", Version: version}, want)
	}
	expectRefused(t, chart.Source{Repository: url, Chart: "app", Version: "3.0.0"}, "chart app 3.0.0 in "+url, "not found")
	left, err := os.ReadDir(scratch)
	testkit.OK(t, err)
	testkit.Equal(t, len(left), 0)
}

func TestAPrivateServerGetsTheLoginAndCertificates(t *testing.T) {
	isolate(t)
	url, cert, key := serveTLS(t, private(repository(t, "")), tls.RequireAnyClientCert)
	for _, source := range []chart.Source{{Repository: url, Chart: "app", Version: "2.0.0"}, {Chart: url + "/app-2.0.0.tgz"}} {
		expectRefused(t, source, "app", "certificate")
		source.CAFile, source.CertFile, source.KeyFile = cert, cert, key
		source.Username, source.Password = "robot", "old-"+password
		expectRefused(t, source, "app", "401")
		source.Password = password
		expect(t, source, "of-2.0.0")
	}
}

func TestTheLoginGoesToAnotherHostOnlyIfAllowed(t *testing.T) {
	isolate(t)
	files := serve(t, private(repository(t, "")))
	index := serve(t, private(repository(t, files+"/")))
	source := chart.Source{Repository: index, Chart: "app", Version: "2.0.0", Username: "robot", Password: password}
	expectRefused(t, source, files, "401")
	source.PassCredentials = true
	expect(t, source, "of-2.0.0")
}

func TestAnAddedRepositoryBringsItsLogin(t *testing.T) {
	home := isolate(t)
	files := repository(t, "")
	url, cert, _ := serveTLS(t, private(files), tls.NoClientCert)
	config := filepath.Join(home, "repositories.yaml")
	const repositories = "repositories: [{name: acme, url: %q, username: robot, password: %s, caFile: %q}]"
	testkit.Write(t, config, fmt.Sprintf(repositories, url, password, cert))
	testkit.Write(t, filepath.Join(home, "repository/acme-index.yaml"), files["/index.yaml"])
	source := chart.Source{Chart: "acme/app", Version: "1.0.0"}
	expect(t, source, "of-v1.0.0")
	expect(t, chart.Source{Repository: "acme", Chart: "app", Version: "2.0.0"}, "of-2.0.0")
	expectRefused(t, chart.Source{Chart: "acme/app", Version: "3.0.0"}, "chart acme/app 3.0.0: ", "helm repo update")

	testkit.OK(t, os.Rename(config, config+".moved"))
	expectRefused(t, source, "repo acme not found")
	for _, variable := range []string{"HELM_REPOSITORY_CONFIG", "HELM_REPOSITORY_CONFIG_PATH"} {
		t.Run(variable, func(t *testing.T) {
			t.Setenv(variable, config+".moved")
			expect(t, source, "of-v1.0.0")
		})
	}
}

func TestARegistryTakesEitherLogin(t *testing.T) {
	home := isolate(t)
	files, digest := ociRegistry(t)
	host := serveRegistry(t, private(files))
	source := chart.Source{Repository: "oci://" + host + "/charts/", Chart: "app", Version: "2.0.0"}
	expectRefused(t, source, "chart app 2.0.0 in oci://", "credential")
	withLogin := source
	withLogin.Username, withLogin.Password = "robot", password
	expect(t, withLogin, "of-2.0.0")

	login := base64.StdEncoding.EncodeToString([]byte("robot:" + password))
	testkit.Write(t, filepath.Join(home, "registry/config.json"), fmt.Sprintf(`{"auths": {%q: {"auth": %q}}}`, host, login))
	name := "oci://" + host + "/charts/app"
	expect(t, source, "of-2.0.0")
	expect(t, chart.Source{Chart: name, Version: "2.0.0"}, "of-2.0.0")
	expect(t, chart.Source{Chart: name + "@" + digest, Version: "2.0.0"}, "of-2.0.0")
	expectRefused(t, chart.Source{Chart: name, Version: "3.0.0"}, "chart "+name+" 3.0.0: ", "not found")
}

func TestAnIndexMayPointToARegistry(t *testing.T) {
	isolate(t)
	files, _ := ociRegistry(t)
	url, cert, _ := serveTLS(t, files, tls.NoClientCert)
	name := strings.Replace(url, "https", "oci", 1) + "/charts/app:2.0.0"
	entries := fmt.Sprintf("{apiVersion: v1, entries: {app: [{name: app, version: 2.0.0, urls: [%q]}]}}", name)
	index := serve(t, site{"/index.yaml": entries})
	expect(t, chart.Source{Repository: index, Chart: "app", Version: "2.0.0", CAFile: cert}, "of-2.0.0")
}

func TestAPluginServesItsScheme(t *testing.T) {
	isolate(t)
	bucket := testkit.Dir(t, repository(t, ""))
	plugins := testkit.Dir(t, map[string]string{
		"bucket/plugin.yaml": "{name: bucket, version: 1.0.0, downloaders: [{command: get, protocols: [bucket]}]}",
		"bucket/get":         fmt.Sprintf("#!/bin/sh\ncat %q/\"${4#bucket://charts/}\"\n", bucket),
	})
	testkit.OK(t, os.Chmod(filepath.Join(plugins, "bucket/get"), 0o755))
	t.Setenv("HELM_PLUGINS_PATH", plugins)
	expect(t, chart.Source{Repository: "bucket://charts", Chart: "app", Version: "2.0.0"}, "of-2.0.0")
}

func TestVerifyRefusesAnUnsignedChart(t *testing.T) {
	isolate(t)
	url := serve(t, repository(t, ""))
	expectRefused(t, chart.Source{Repository: url, Chart: "app", Version: "2.0.0", Verify: true}, "provenance")
	expectRefused(t, chart.Source{Chart: archive(t, "2.0.0"), Verify: true}, "provenance")
}

func TestAMissingSubchartIsRefusedOrDownloaded(t *testing.T) {
	isolate(t)
	dependencies := fmt.Sprintf("dependencies: [{name: app, version: 2.0.0, repository: %q}]", serve(t, repository(t, "")))
	source := folder(t, map[string]string{"Chart.yaml": chartYAML("shop", "1.0.0") + dependencies})
	expectRefused(t, source, "lacks the dependency app")
	source.DependencyUpdate = true
	expect(t, source, "of-2.0.0")
}

func TestAPasswordInAURLStaysOutOfErrors(t *testing.T) {
	isolate(t)
	host := strings.TrimPrefix(serve(t, site{}), "http://")
	messages := map[string]string{password: "404", password + "/x": "not valid", password + " x": "not valid"}
	for secret, message := range messages {
		url := "http://robot:" + secret + "@" + host
		expectRefused(t, chart.Source{Repository: url, Chart: "app"}, "chart app in http://"+host, message)
		expectRefused(t, chart.Source{Chart: url + "/app.tgz"}, "chart http://"+host+"/app.tgz", message)
	}
}

func TestCancellingDoesNotWaitForTheServer(t *testing.T) {
	isolate(t)
	ctx, cancel := context.WithCancel(t.Context())
	url := serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		cancel()
		<-t.Context().Done()
		w.WriteHeader(http.StatusNotFound)
	}))
	_, err := chart.CRDs(ctx, chart.Source{Chart: url + "/app.tgz"}, nil)
	testkit.Equal(t, errors.Is(err, context.Canceled), true)
}
