package reconcile

import (
	"errors"
	"net/http/httptest"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/yaml"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/provider/api"
)

// testCluster is a server as a test sees it, and as everyone but the provider changes it.
type testCluster struct {
	*server
	t          *testing.T
	connection *api.Connection
}

func newCluster(t *testing.T) *testCluster {
	c := &testCluster{server: &server{objects: map[string]*api.Object{}}, t: t}
	c.connection = c.newAddress()
	for _, name := range []string{"kube-system", "default", "apps"} {
		c.put("kube-apiserver", "Namespace "+name, "metadata: {labels: {made: early}}")
	}
	return c
}

func (c *testCluster) newAddress() *api.Connection {
	listener := httptest.NewServer(c.server)
	c.t.Cleanup(listener.Close)
	return &api.Connection{Server: clientcmdapi.Cluster{Server: listener.URL}}
}

func refNamed(name string) api.Ref {
	kind, _, _ := strings.Cut(name, " ")
	return Record{APIVersion: servedKinds[kind].apiVersion}.ref(name)
}

// manifest returns an object with a name such as "ConfigMap apps/web", and these fields in YAML's flow style.
func manifest(name, fields string) kube.Map {
	var body map[string]any
	if err := yaml.Unmarshal([]byte("# YAML\n{"+fields+"}"), &body); err != nil {
		panic(err)
	}
	ref := refNamed(name)
	named := kube.Map(body).With(ref.APIVersion, "apiVersion").With(ref.Kind, "kind").With(ref.Name, "metadata", "name")
	if ref.Namespace == "" {
		return named
	}
	return named.With(ref.Namespace, "metadata", "namespace")
}

func (c *testCluster) do(w write) {
	c.t.Helper()
	c.Lock()
	defer c.Unlock()
	_, err := c.write(w)
	testkit.OK(c.t, err)
}

// put makes or patches an object.
func (c *testCluster) put(manager, name, fields string) {
	c.t.Helper()
	c.do(write{name: name, manager: manager, body: manifest(name, fields)})
}

func (c *testCluster) applyAs(manager, name, fields string) {
	c.t.Helper()
	c.do(write{name: name, manager: manager, body: manifest(name, fields), isApply: true})
}

func (c *testCluster) remove(name string) {
	c.Lock()
	defer c.Unlock()
	delete(c.objects, name)
}

// get returns nil for an object that is absent.
func (c *testCluster) get(name string) kube.Map {
	c.Lock()
	defer c.Unlock()
	if c.objects[name] == nil {
		return nil
	}
	return c.objects[name].DeepCopy().Object
}

func (c *testCluster) live(name string) *api.Object { return &api.Object{Object: c.get(name)} }

func (c *testCluster) uid(name string) string { return c.get(name).String("metadata", "uid") }

func (c *testCluster) annotation(name, key string) string {
	return c.get(name).String("metadata", "annotations", key)
}

func (c *testCluster) data(name string) map[string]string { return c.get(name).StringMap("data") }

// expect fails the test unless the objects all exist, or are all gone.
func (c *testCluster) expect(exist bool, names ...string) {
	c.t.Helper()
	for _, name := range names {
		if found := c.get(name) != nil; found != exist {
			c.t.Errorf("%s exists: %t, want %t", name, found, exist)
		}
	}
}

const stays, isGone = true, false

var (
	errForbidden = apierrors.NewForbidden(schema.GroupResource{}, "", errors.New("no right to it"))
	errRejected  = apierrors.NewBadRequest("the server rejects it")
)

// fail answers with an error the requests of one method for the objects whose names start so.
func (c *testCluster) fail(method, prefix string, err error) {
	c.onRequest(func(asked, name string) error {
		if asked == method && strings.HasPrefix(name, prefix) {
			return err
		}
		return nil
	})
}

func (c *testCluster) onRequest(guard func(method, name string) error) {
	c.Lock()
	defer c.Unlock()
	c.guard = guard
}

func (c *testCluster) onWrite(admit func(object *api.Object, isDryRun bool) error) {
	c.Lock()
	defer c.Unlock()
	c.admit = admit
}

func (c *testCluster) writeCount() int {
	c.Lock()
	defer c.Unlock()
	return c.writes
}

// refuses fails the test unless a step ends in an error with these fragments, and has changed nothing.
func (c *testCluster) refuses(step func() error, fragments ...string) {
	c.t.Helper()
	before := c.writeCount()
	testkit.Refused(c.t, step(), fragments...)
	if c.writeCount() != before {
		c.t.Error("the cluster was changed before the refusal")
	}
}
