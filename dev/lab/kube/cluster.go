// Package kube runs a real Kubernetes control plane on loopback, with no containers.
package kube

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"

	"github.com/fluxstack/fluxstack/dev/lab/pki"
	"github.com/fluxstack/fluxstack/dev/lab/proc"
	"github.com/fluxstack/fluxstack/dev/lab/tools"
)

// Tools are the programs that a Cluster needs.
var Tools = []string{"etcd", "kube-apiserver", "kube-controller-manager", "kubectl"}

// portTaken is what a server logs when it cannot bind its port.
const portTaken = "address already in use"

// lessCollection is for every program, since memory is plentiful and cores are not.
const lessCollection = "GOGC=300"

var errStopped = errors.New("the cluster has stopped")

// Cluster is etcd, kube-apiserver and kube-controller-manager.
type Cluster struct {
	// Host is the API server's URL.
	Host string
	// CA is the PEM certificate that signed the server's.
	CA string
	// Token authenticates an administrator.
	Token string
	// ClientCertificate and ClientKey are PEM text, and authenticate an administrator too.
	ClientCertificate, ClientKey string
	// Kubeconfig is the path of a file whose current context is Context.
	Kubeconfig, Context string
	Client              dynamic.Interface

	// owner runs the servers, if this is a Loan.
	owner    *Cluster
	dir      string
	etcdURL  string
	ca       *pki.Pair
	server   apiServer
	http     *http.Client
	metadata metadata.Interface
	core     *rest.RESTClient

	// alive ends at Stop. Each kubectl holds commands for reading, so that none still writes to dir afterwards.
	alive    context.Context
	end      context.CancelFunc
	commands sync.RWMutex

	mu    sync.Mutex
	stops []func()
}

// Start returns once the API server is ready. Data and logs go to dir, which must not hold another cluster.
func Start(ctx context.Context, dir string) (*Cluster, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	for attempt := 1; ; attempt++ {
		c := &Cluster{dir: dir, Token: rand.Text(), Context: "lab", Kubeconfig: filepath.Join(dir, "kubeconfig")}
		c.alive, c.end = context.WithCancel(context.Background())
		err := c.start(ctx)
		if err == nil {
			return c, nil
		}
		c.Stop()
		logs := c.Logs()
		// Another process can take a port between our choosing it and the server binding it.
		if attempt == 3 || !strings.Contains(logs, portTaken) {
			return nil, fmt.Errorf("start cluster: %w\n%s", err, logs)
		}
	}
}

func (c *Cluster) start(ctx context.Context) error {
	ports, err := freePorts(3)
	if err != nil {
		return err
	}
	etcdURL, peerURL := "http://127.0.0.1:"+ports[0], "http://127.0.0.1:"+ports[1]
	c.etcdURL, c.Host = etcdURL, "https://127.0.0.1:"+ports[2]
	if err := errors.Join(os.RemoveAll(c.path("etcd")), c.writeCredentials(), c.connect()); err != nil {
		return err
	}

	etcd, err := c.serve("etcd",
		"--data-dir="+c.path("etcd"), "--unsafe-no-fsync", "--logger=zap", "--log-level=warn",
		"--listen-client-urls="+etcdURL, "--advertise-client-urls="+etcdURL,
		"--listen-peer-urls="+peerURL, "--initial-advertise-peer-urls="+peerURL, "--initial-cluster=default="+peerURL)
	if err != nil {
		return err
	}
	// The API server backs off for a second if its first dial fails.
	if err := c.await(ctx, etcd, etcdURL+"/health"); err != nil {
		return err
	}

	c.server.args = c.apiServerArgs(etcdURL, ports[2])
	c.onStop(c.stopAPIServer)
	err = c.replaceAPIServer(ctx)
	if err != nil {
		return err
	}

	// Nothing needs these controllers at once, so they start while the caller goes on.
	_, err = c.runControllers(c.alive, "kube-controller-manager", baseControllers)
	return err
}

func (c *Cluster) connect() (err error) {
	config := &rest.Config{
		Host:            c.Host,
		BearerToken:     c.Token,
		TLSClientConfig: rest.TLSClientConfig{CAData: []byte(c.CA)},
		QPS:             -1,
		WarningHandler:  rest.NoWarnings{},
	}
	c.http, err = rest.HTTPClientFor(config)
	if err != nil {
		return err
	}
	c.Client, err = dynamic.NewForConfigAndClient(config, c.http)
	if err != nil {
		return err
	}
	c.core, err = newCoreClient(*config, c.http)
	if err != nil {
		return err
	}
	c.metadata, err = metadata.NewForConfigAndClient(config, c.http)
	return err
}

// Stop ends the cluster and everything started on it. It may be called twice.
func (c *Cluster) Stop() {
	c.end()
	c.commands.Lock()
	c.mu.Lock()
	stops := c.stops
	c.stops = nil
	c.mu.Unlock()
	c.commands.Unlock()
	for _, stop := range slices.Backward(stops) {
		stop()
	}
}

// Logs returns the end of each component's log.
func (c *Cluster) Logs() string {
	logs, _ := filepath.Glob(c.path("*.log"))
	var out strings.Builder
	if c.owner != nil {
		out.WriteString(c.owner.Logs())
	}
	for _, log := range logs {
		fmt.Fprintf(&out, "--- %s\n%s\n", filepath.Base(log), proc.Tail(log, 12))
	}
	return out.String()
}

func (c *Cluster) path(name string) string { return filepath.Join(c.dir, name) }

// credential returns the path of a file that the servers were started with.
func (c *Cluster) credential(name string) string { return cmp.Or(c.owner, c).path(name) }

// onStop calls stop at once if the cluster has stopped, so that nothing outlives it.
func (c *Cluster) onStop(stop func()) {
	c.mu.Lock()
	stopped := c.alive.Err() != nil
	if !stopped {
		c.stops = append(c.stops, stop)
	}
	c.mu.Unlock()
	if stopped {
		stop()
	}
}

// logf reports a problem that has no caller to return to. Logs shows it.
func (c *Cluster) logf(format string, args ...any) {
	log, err := os.OpenFile(c.path("lab.log"), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		return
	}
	defer log.Close()
	fmt.Fprintf(log, format+"\n", args...)
}

// spawn starts a tool that the caller stops.
func (c *Cluster) spawn(name string, args ...string) (*proc.Process, error) {
	return c.spawnWithLog(name, name, args...)
}

func (c *Cluster) spawnWithLog(log, name string, args ...string) (*proc.Process, error) {
	path, err := tools.Path(name)
	if err != nil {
		return nil, err
	}
	env := []string{"HOME=" + c.dir, "TMPDIR=" + c.dir, "KUBECONFIG=" + c.Kubeconfig, lessCollection}
	return proc.Start(c.path(log+".log"), env, path, args...)
}

// serve starts a tool that runs until Stop.
func (c *Cluster) serve(name string, args ...string) (*proc.Process, error) {
	p, err := c.spawn(name, args...)
	if err == nil {
		c.onStop(p.Stop)
	}
	return p, err
}

// await polls url until server answers 200.
func (c *Cluster) await(ctx context.Context, server *proc.Process, url string) error {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Minute)
	defer cancel()
	for {
		if status, _, err := c.fetch(ctx, url); err == nil && status == http.StatusOK {
			return nil
		}
		if server.Exited() {
			return fmt.Errorf("the server for %s exited", url)
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("wait for %s: %w", url, ctx.Err())
		case <-time.After(50 * time.Millisecond):
		}
	}
}

func freePorts(n int) ([]string, error) {
	var ports []string
	for range n {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		defer listener.Close() // Held until the end, so that the ports differ.
		ports = append(ports, fmt.Sprint(listener.Addr().(*net.TCPAddr).Port))
	}
	return ports, nil
}
