package chart_test

import (
	"bytes"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"

	"github.com/fluxstack/fluxstack/dev/testkit"
)

const password = "chart-password"

// isolate hides the machine's logins and plugins, and returns the folder that holds all of Helm's files instead.
func isolate(t *testing.T) string {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "HELM_") {
			t.Setenv(name, "")
			testkit.OK(t, os.Unsetenv(name))
		}
	}
	home := t.TempDir()
	for _, name := range []string{"HELM_CONFIG_HOME", "HELM_CACHE_HOME", "HELM_DATA_HOME"} {
		t.Setenv(name, home)
	}
	// With no logins at all, Helm would ask the system's keychain.
	t.Setenv("DOCKER_CONFIG", testkit.Dir(t, map[string]string{"config.json": `{"auths": {"localhost": {}}}`}))
	testkit.Write(t, filepath.Join(home, "registry/config.json"), `{"auths": {"localhost": {}}}`)
	return home
}

// archive packs the chart app, with one CRD that is named for the version.
func archive(t *testing.T, version string) (path string) {
	source := folder(t, map[string]string{"Chart.yaml": chartYAML("app", version), "crds/a.yaml": crd("of-" + version)})
	loaded, err := loader.Load(source.Chart)
	testkit.OK(t, err)
	path, err = chartutil.Save(loaded, t.TempDir())
	testkit.OK(t, err)
	return path
}

// site serves files by their paths.
type site map[string]string

const manifestType = "application/vnd.oci.image.manifest.v1+json"

func digestOf(content string) string { return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(content))) }

func (s site) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	content, found := s[request.URL.Path]
	if !found {
		http.NotFound(w, request)
		return
	}
	w.Header().Set("Content-Type", manifestType)
	w.Header().Set("Docker-Content-Digest", digestOf(content))
	http.ServeContent(w, request, "", time.Time{}, bytes.NewReader([]byte(content)))
}

// repository holds two versions of app. Its index puts base before their files' names.
func repository(t *testing.T, base string) site {
	files := site{"/index.yaml": "apiVersion: v1\nentries:\n  app:\n"}
	for _, version := range []string{"v1.0.0", "2.0.0"} {
		name := "app-" + version + ".tgz"
		files["/"+name] = testkit.Read(t, archive(t, version))
		files["/index.yaml"] += fmt.Sprintf("  - {name: app, version: %s, urls: [%q]}\n", version, base+name)
	}
	return files
}

// ociRegistry holds charts/app:2.0.0.
func ociRegistry(t *testing.T) (files site, digest string) {
	files = site{}
	blob := func(mediaType, content string) string {
		files["/v2/charts/app/blobs/"+digestOf(content)] = content
		return fmt.Sprintf(`{"mediaType":%q,"digest":%q,"size":%d}`, mediaType, digestOf(content), len(content))
	}
	manifest := fmt.Sprintf(`{"schemaVersion":2,"mediaType":%q,"config":%s,"layers":[%s]}`, manifestType,
		blob("application/vnd.cncf.helm.config.v1+json", `{"apiVersion":"v2","name":"app","version":"2.0.0"}`),
		blob("application/vnd.cncf.helm.chart.content.v1.tar+gzip", testkit.Read(t, archive(t, "2.0.0"))))
	files["/v2/charts/app/manifests/2.0.0"] = manifest
	files["/v2/charts/app/manifests/"+digestOf(manifest)] = manifest
	return files, digestOf(manifest)
}

func private(handler http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if _, given, _ := request.BasicAuth(); given != password {
			w.Header().Set("WWW-Authenticate", `Basic realm="charts"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		handler.ServeHTTP(w, request)
	})
}

func serve(t *testing.T, handler http.Handler) (url string) {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// serveTLS returns the files of the server's certificate, which is also its own authority and serves a client too.
func serveTLS(t *testing.T, handler http.Handler, clients tls.ClientAuthType) (url, certFile, keyFile string) {
	server := httptest.NewUnstartedServer(handler)
	server.TLS = &tls.Config{ClientAuth: clients}
	server.StartTLS()
	t.Cleanup(server.Close)
	key, err := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	testkit.OK(t, err)
	dir := testkit.Dir(t, map[string]string{
		"cert.pem": string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})),
		"key.pem":  string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})),
	})
	return server.URL, filepath.Join(dir, "cert.pem"), filepath.Join(dir, "key.pem")
}

// serveRegistry makes the default transport, which Helm's registry client copies, trust the server.
func serveRegistry(t *testing.T, handler http.Handler) (host string) {
	server := httptest.NewTLSServer(handler)
	t.Cleanup(server.Close)
	before := http.DefaultTransport
	http.DefaultTransport = server.Client().Transport
	t.Cleanup(func() { http.DefaultTransport = before })
	return server.Listener.Addr().String()
}
