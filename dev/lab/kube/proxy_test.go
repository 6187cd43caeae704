//go:build cluster

package kube_test

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"github.com/fluxstack/fluxstack/dev/lab/kube"
	"github.com/fluxstack/fluxstack/dev/lab/labtest"
)

func startProxy(t *testing.T, c *kube.Cluster) *kube.Proxy {
	t.Helper()
	proxy, err := c.Proxy()
	if err != nil {
		t.Fatal(err)
	}
	return proxy
}

func proxyConfig(c *kube.Cluster, proxy *kube.Proxy) *rest.Config {
	return &rest.Config{Host: proxy.Host, BearerToken: c.Token, TLSClientConfig: rest.TLSClientConfig{CAData: []byte(c.CA)}}
}

func TestAProxyStreamsWatchesUntilItDropsThem(t *testing.T) {
	c := labtest.Borrow(t, &clusters)
	proxy := startProxy(t, c)
	var last <-chan watch.Event
	for name, protocol := range map[string]string{"one": "http/1.1", "two": "h2"} {
		config := proxyConfig(c, proxy)
		config.NextProtos = []string{protocol}
		client := dynamic.NewForConfigOrDie(config)
		direct := watchConfigMaps(t, c.Client)
		proxied := watchConfigMaps(t, client)
		kubectl(t, c, "create configmap before-"+name)
		expectEvent(t, proxied, "before-"+name)

		proxy.DropConnections()
		expectEnd(t, proxied)
		last = watchConfigMaps(t, client)
		kubectl(t, c, "create configmap after-"+name)
		expectEvent(t, last, "after-"+name)
		expectEvent(t, direct, "after-"+name)
	}
	c.Stop()
	expectEnd(t, last)
}

func TestAProxyLetsATestAnswerOrCountRequests(t *testing.T) {
	c := labtest.Borrow(t, &clusters)
	proxy := startProxy(t, c)
	through := "--kubeconfig=" + proxy.Kubeconfig + " --context=" + c.Context + " "

	var posts atomic.Int32
	proxy.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		if r.Method != http.MethodPost || posts.Add(1) > 2 {
			return false
		}
		w.Header().Set("Retry-After", "0")
		w.WriteHeader(http.StatusTooManyRequests)
		return true
	})
	kubectl(t, c, through+"create configmap throttled --from-literal=value=1")
	expectField(t, c, "configmap/throttled", ".data.value", "1")
	if posts.Load() != 3 {
		t.Errorf("the proxy saw %d posts, want two refused and one passed on", posts.Load())
	}

	proxy.Intercept(func(w http.ResponseWriter, _ *http.Request) bool {
		http.Error(w, "out of order", http.StatusInternalServerError)
		return true
	})
	_, err := c.Kubectl(strings.Fields(through + "delete configmap throttled")...)
	if err == nil || !strings.Contains(err.Error(), "out of order") {
		t.Errorf("got %v, want the test's answer", err)
	}

	proxy.Intercept(nil)
	expectField(t, c, through+"configmap/throttled", ".data.value", "1")
}

func TestAProxyLendsItsClientNoCredentials(t *testing.T) {
	c := labtest.Borrow(t, &clusters)
	config := proxyConfig(c, startProxy(t, c))
	config.BearerToken = ""
	_, err := defaultConfigMaps(dynamic.NewForConfigOrDie(config)).List(t.Context(), metav1.ListOptions{})
	if !apierrors.IsForbidden(err) {
		t.Errorf("got %v, want it forbidden", err)
	}
}

func defaultConfigMaps(client dynamic.Interface) dynamic.ResourceInterface {
	return client.Resource(corev1.SchemeGroupVersion.WithResource("configmaps")).Namespace("default")
}

func watchConfigMaps(t *testing.T, client dynamic.Interface) <-chan watch.Event {
	t.Helper()
	watcher, err := defaultConfigMaps(client).Watch(t.Context(), metav1.ListOptions{ResourceVersion: "0"})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(watcher.Stop)
	return watcher.ResultChan()
}

func nextEvent(t *testing.T, events <-chan watch.Event) (event watch.Event, open bool) {
	t.Helper()
	select {
	case event, open = <-events:
	case <-time.After(30 * time.Second):
		t.Fatal("the watch is open but silent")
	}
	return event, open
}

func expectEvent(t *testing.T, events <-chan watch.Event, name string) {
	t.Helper()
	for {
		event, open := nextEvent(t, events)
		if !open {
			t.Fatalf("the watch ended before %s", name)
		}
		object, named := event.Object.(metav1.Object)
		if named && object.GetName() == name {
			return
		}
	}
}

func expectEnd(t *testing.T, events <-chan watch.Event) {
	t.Helper()
	for open := true; open; {
		_, open = nextEvent(t, events)
	}
}
