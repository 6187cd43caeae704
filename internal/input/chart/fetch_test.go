package chart_test

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/sha256"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/input/chart"
	"github.com/fluxstack/fluxstack/internal/input/remote"
)

// isolate hides the machine's logins and cache, and returns the folder that holds Helm's files instead.
func isolate(t *testing.T) string {
	home := t.TempDir()
	for _, name := range []string{"HOME", "HELM_CONFIG_HOME", "XDG_CACHE_HOME", "DOCKER_CONFIG"} {
		t.Setenv(name, home)
	}
	for _, name := range []string{"HELM_REPOSITORY_CONFIG", "HELM_REGISTRY_CONFIG", "FLUXSTACK_LOCK"} {
		t.Setenv(name, "")
	}
	// With no logins at all, Helm would ask the system's keychain.
	for _, name := range []string{"config.json", "registry/config.json"} {
		testkit.Write(t, filepath.Join(home, name), `{"auths": {"localhost": {}}}`)
	}
	return home
}

// packed is the chart db, whose one object has a name that tells it from others.
func packed(t *testing.T, version, objectName string) string {
	var out bytes.Buffer
	zipped := gzip.NewWriter(&out)
	archive := tar.NewWriter(zipped)
	files := [][2]string{{"db/Chart.yaml", chartYAML("db", version)}, {"db/templates/a.yaml", configMap(objectName, "a: b")}}
	for _, file := range files {
		testkit.OK(t, archive.WriteHeader(&tar.Header{Name: file[0], Size: int64(len(file[1]))}))
		_, err := archive.Write([]byte(file[1]))
		testkit.OK(t, err)
	}
	testkit.OK(t, errors.Join(archive.Close(), zipped.Close()))
	return out.String()
}

// site serves files by their paths, as a repository and as a registry.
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
	http.ServeContent(w, request, "", time.Time{}, strings.NewReader(content))
}

func (s site) publish(t *testing.T, version, objectName string) site {
	archive := packed(t, version, objectName)
	s["/db-"+version+".tgz"] = archive
	s["/index.yaml"] = cmp.Or(s["/index.yaml"], "entries:\n  db:\n") +
		fmt.Sprintf("  - {version: %s, urls: [db-%[1]s.tgz]}\n", version)
	blob := func(mediaType, content string) string {
		s["/v2/db/blobs/"+digestOf(content)] = content
		return fmt.Sprintf(`{"mediaType":%q,"digest":%q,"size":%d}`, mediaType, digestOf(content), len(content))
	}
	manifest := fmt.Sprintf(`{"schemaVersion":2,"mediaType":%q,"config":%s,"layers":[%s]}`, manifestType,
		blob("application/vnd.cncf.helm.config.v1+json", `{"name":"db"}`),
		blob("application/vnd.cncf.helm.chart.content.v1.tar+gzip", archive))
	s["/v2/db/manifests/"+version], s["/v2/db/manifests/"+digestOf(manifest)] = manifest, manifest
	s["/v2/db/tags/list"] = fmt.Sprintf(`{"tags": [%q]}`, version)
	return s
}

func serve(t *testing.T, handler http.Handler) *httptest.Server {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server
}

func private(handler http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if _, given, _ := request.BasicAuth(); given != "chart-password" {
			w.Header().Set("WWW-Authenticate", `Basic realm="charts"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		handler.ServeHTTP(w, request)
	})
}

func expectNames(t *testing.T, library chart.Library, reference chart.Reference, want string) {
	t.Helper()
	objects, err := render(library, reference, chart.Settings{})
	testkit.OK(t, err)
	testkit.Equal(t, names(objects), want)
}

func TestAChartIsPinnedAndThenServesOffline(t *testing.T) {
	isolate(t)
	files, project := site{}.publish(t, "1.0.0", "first").publish(t, "2.0.0", "second"), t.TempDir()
	lock := filepath.Join(project, remote.LockName)
	testkit.Write(t, lock, "version: 1\nurls: {older: pin}\n")
	server := serve(t, files)
	db := chart.Reference{Repository: server.URL, Chart: "db", Version: "1.0.0"}
	expectNames(t, folder{}.library(project), db, "first")
	testkit.Contains(t, testkit.Read(t, lock), "older: pin", server.URL+"/db 1.0.0:", digestOf(files["/db-1.0.0.tgz"]))

	// The same version is published again, and another machine has no cache.
	files.publish(t, "1.0.0", "changed")
	expectNames(t, folder{}.library(project), db, "first")
	isolate(t)
	_, err := folder{}.library(project).Load(db)
	testkit.Refused(t, err, "changed since it was pinned", "fluxstack lock")

	locking := folder{}.library(project)
	locking.Store.Mode = remote.Update
	expectNames(t, locking, db, "changed")
	testkit.OK(t, locking.Store.Prune())
	testkit.Equal(t, strings.Contains(testkit.Read(t, lock), "older"), false)
	server.Close()
	expectNames(t, folder{}.library(project), db, "changed")
}

func TestWhatARepositoryLacksIsNamed(t *testing.T) {
	isolate(t)
	files := site{"/other/index.yaml": "text", "/page.tgz": "text"}.publish(t, "1.0.0", "first")
	url, project := serve(t, files).URL, t.TempDir()
	for want, reference := range map[string]chart.Reference{
		"has no chart dbb; did you mean db?":          {Repository: url, Chart: "dbb", Version: "1.0.0"},
		"has no version 1.0.1; its newest are: 1.0.0": {Repository: url, Chart: "db", Version: "1.0.1"},
		"is not the index of a chart repository":      {Repository: url + "/other", Chart: "db", Version: "1.0.0"},
		"is not a chart that Helm can load":           {Chart: url + "/page.tgz"},
		"has no repository acme":                      {Repository: "alias:acme", Chart: "db", Version: "1.0.0"},
	} {
		_, err := folder{}.library(project).Load(reference)
		testkit.Refused(t, err, want)
	}
	_, err := os.Stat(filepath.Join(project, remote.LockName))
	testkit.Equal(t, os.IsNotExist(err), true)
}

func TestDependenciesAreFetchedAtTheirLockedVersions(t *testing.T) {
	isolate(t)
	files, project := site{}.publish(t, "1.0.0", "old").publish(t, "1.1.0", "new"), t.TempDir()
	metadata := chartYAML("app", "1.0.0") +
		"dependencies:\n- {name: db, version: 1.x, repository: '" + serve(t, files).URL + "'}\n"
	parent := app("").with("app/Chart.yaml", metadata+"- {name: lib, repository: 'file://../lib'}").
		with("lib/Chart.yaml", chartYAML("lib", "0.1.0")).with("lib/templates/a.yaml", configMap("lib", "a: b"))
	expectNames(t, parent.library(project), local, "new lib")

	// A range stays at its pin, even with no cache.
	files.publish(t, "1.2.0", "newer")
	isolate(t)
	expectNames(t, parent.library(project), local, "new lib")
	parent.with("app/Chart.lock", "dependencies: [{name: db, version: 1.0.0}]")
	expectNames(t, parent.library(project), local, "old lib")
	_, err := parent.with("app/Chart.lock", "dependencies: [{name: db, version: 0.9.0}]").library(project).Load(local)
	testkit.Refused(t, err, "Chart.lock is out of date")
	parent.with("app/charts/db-1.5.0.tgz", packed(t, "1.5.0", "vendored"))
	expectNames(t, parent.library(project), local, "vendored lib")
}

func TestHelmsLoginsOpenARepository(t *testing.T) {
	files := site{}.publish(t, "1.0.0", "first")
	server := httptest.NewTLSServer(private(files))
	t.Cleanup(server.Close)
	elsewhere := serve(t, http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		testkit.Equal(t, request.Header.Get("Authorization"), "")
		_, _ = w.Write([]byte(packed(t, "2.0.0", "second")))
	}))
	files["/index.yaml"] += "  - {version: 2.0.0, urls: ['" + elsewhere.URL + "/db.tgz']}\n"
	home := isolate(t)
	authority := filepath.Join(home, "ca.pem")
	testkit.Write(t, authority, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	testkit.Write(t, filepath.Join(home, "repositories.yaml"), fmt.Sprintf(
		"repositories: [{name: acme, url: '%s/', username: me, password: chart-password, caFile: %q}]", server.URL, authority))
	for reference, want := range map[chart.Reference]string{
		{Repository: "alias:acme", Chart: "db", Version: "1.0.0"}: "first",
		{Repository: server.URL, Chart: "db", Version: "2.0.0"}:   "second",
		{Chart: server.URL + "/db-1.0.0.tgz"}:                     "first",
	} {
		expectNames(t, folder{}.library(t.TempDir()), reference, want)
	}
}

func TestHelmsLoginsOpenARegistry(t *testing.T) {
	server := httptest.NewTLSServer(private(site{}.publish(t, "1.0.0", "first")))
	t.Cleanup(server.Close)
	// Helm's registry client copies the default transport.
	before := http.DefaultTransport
	http.DefaultTransport = server.Client().Transport
	t.Cleanup(func() { http.DefaultTransport = before })
	home, host, project := isolate(t), server.Listener.Addr().String(), t.TempDir()
	db := chart.Reference{Repository: "oci://" + host, Chart: "db", Version: "1.0.0"}
	_, err := folder{}.library(project).Load(db)
	testkit.Refused(t, err, "cannot pull oci://"+host+"/db:1.0.0")

	login := base64.StdEncoding.EncodeToString([]byte("me:chart-password"))
	testkit.Write(t, filepath.Join(home, "registry/config.json"), fmt.Sprintf(`{"auths": {%q: {"auth": %q}}}`, host, login))
	expectNames(t, folder{}.library(project), db, "first")
	expectNames(t, folder{}.library(project), chart.Reference{Chart: "oci://" + host + "/db", Version: "1.0.0"}, "first")
	parent := app("").with("app/Chart.yaml",
		chartYAML("app", "1.0.0")+"dependencies: [{name: db, version: 1.x, repository: 'oci://"+host+"'}]")
	expectNames(t, parent.library(project), local, "first")
	server.Close()
	expectNames(t, parent.library(project), local, "first")
}

func TestALoginThatIsPassedOnFollowsNoRedirect(t *testing.T) {
	files := site{}.publish(t, "1.0.0", "first")
	storage := serve(t, http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		testkit.Equal(t, request.Header.Get("Authorization"), "")
		files.ServeHTTP(w, request)
	}))
	downloads := serve(t, private(http.RedirectHandler(storage.URL+"/db-1.0.0.tgz", http.StatusFound)))
	index := site{"/index.yaml": "entries: {db: [{version: 1.0.0, urls: ['" + downloads.URL + "']}]}"}
	testkit.Write(t, filepath.Join(isolate(t), "repositories.yaml"), fmt.Sprintf(
		"repositories: [{name: acme, url: %q, password: chart-password, pass_credentials_all: true}]", serve(t, index).URL))
	db := chart.Reference{Repository: "alias:acme", Chart: "db", Version: "1.0.0"}
	expectNames(t, folder{}.library(t.TempDir()), db, "first")
}

func TestALoginInAURLReachesNoMessage(t *testing.T) {
	isolate(t)
	withLogin := strings.Replace(serve(t, site{}).URL, "http://", "oci://me:hunter2@", 1)
	index := serve(t, site{"/index.yaml": "entries: {db: [{version: 1.0.0, urls: ['" + withLogin + "/db:1.0.0']}]}"})
	for repository, want := range map[string]string{withLogin: "its repository holds credentials", index.URL: "cannot pull"} {
		metadata := chartYAML("app", "1.0.0") + "dependencies: [{name: db, version: 1.0.0, repository: '" + repository + "'}]"
		_, err := app("").with("app/Chart.yaml", metadata).render(t, nil)
		testkit.Refused(t, err, want)
		testkit.Equal(t, strings.Contains(err.Error(), "hunter2"), false)
	}
}
