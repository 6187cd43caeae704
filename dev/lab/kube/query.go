package kube

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fluxstack/fluxstack/dev/lab/proc"
	"github.com/fluxstack/fluxstack/dev/lab/tools"
)

// Kubectl runs kubectl as an administrator and returns its standard output.
func (c *Cluster) Kubectl(args ...string) (string, error) {
	return c.KubectlInput("", args...)
}

// KubectlInput is Kubectl with standard input.
func (c *Cluster) KubectlInput(stdin string, args ...string) (string, error) {
	path, err := tools.Path("kubectl")
	if err != nil {
		return "", err
	}
	c.commands.RLock()
	defer c.commands.RUnlock()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(c.alive, path, args...)
	cmd.Env = append(tools.Env(c.dir), "KUBECONFIG="+c.Kubeconfig, lessCollection)
	cmd.Stdin, cmd.Stderr = strings.NewReader(stdin), &stderr
	proc.Bind(cmd)
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("kubectl %s: %w\n%s", strings.Join(args, " "), err, &stderr)
	}
	return string(out), err
}

// Get returns an object, or nil if it is absent or its kind is unknown.
// For a namespaced kind, an empty namespace means "default".
func (c *Cluster) Get(apiVersion, kind, namespace, name string) (*unstructured.Unstructured, error) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	version, err := schema.ParseGroupVersion(apiVersion)
	if err != nil {
		return nil, err
	}
	served, err := c.discover(ctx, version)
	if err != nil {
		return nil, err
	}
	resource, ok := served[kind]
	if !ok {
		return nil, nil
	}
	namespace = cmp.Or(namespace, metav1.NamespaceDefault)
	if !resource.Namespaced {
		namespace = ""
	}
	object, err := c.Client.Resource(version.WithResource(resource.Name)).Namespace(namespace).Get(ctx, name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	return object, err
}

// discover returns the resources of an API version by kind. It keeps no cache, since CRDs come and go.
func (c *Cluster) discover(ctx context.Context, version schema.GroupVersion) (map[string]metav1.APIResource, error) {
	prefix := "/apis/"
	if version.Group == "" {
		prefix = "/api/"
	}
	status, body, err := c.fetch(ctx, c.Host+prefix+version.String())
	if err != nil || status == http.StatusNotFound {
		return nil, err
	}
	if status != http.StatusOK {
		return nil, fmt.Errorf("discover %s: status %d: %s", version, status, body)
	}
	var list metav1.APIResourceList
	if err := json.Unmarshal(body, &list); err != nil {
		return nil, fmt.Errorf("discover %s: %w", version, err)
	}
	served := map[string]metav1.APIResource{}
	for _, resource := range list.APIResources {
		if !strings.Contains(resource.Name, "/") {
			served[resource.Kind] = resource
		}
	}
	return served, nil
}

func (c *Cluster) fetch(ctx context.Context, url string) (status int, body []byte, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return 0, nil, err
	}
	response, err := c.http.Do(request)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	body, err = io.ReadAll(response.Body)
	return response.StatusCode, body, err
}
