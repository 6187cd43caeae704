package kube

import (
	"crypto/tls"
	"crypto/x509"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync"
)

// Proxy stands on loopback between a client and the API server, so that a test can disturb that client alone.
// While the API server is down it answers 502, as a load balancer would.
type Proxy struct {
	// Host is the proxy's URL. The cluster's CA and Token work with it, but a client certificate does not.
	Host string
	// Kubeconfig is the path of a file like the cluster's, with Host for its server.
	Kubeconfig string

	forward http.Handler

	mu          sync.Mutex
	intercept   func(http.ResponseWriter, *http.Request) bool
	connections map[net.Conn]bool
}

// Proxy starts a new proxy, which runs until Stop.
func (c *Cluster) Proxy() (*Proxy, error) {
	target, err := url.Parse(c.Host)
	if err != nil {
		return nil, err
	}
	certificate, err := tls.LoadX509KeyPair(c.credential("server.crt"), c.credential("server.key"))
	if err != nil {
		return nil, err
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(c.CA))
	// It has no credentials, so that each request has only those of its client.
	upstream := &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, ForceAttemptHTTP2: true}
	// Broken connections are the purpose here, and not worth a line each.
	quiet := log.New(io.Discard, "", 0)

	p := &Proxy{connections: map[net.Conn]bool{}}
	p.forward = &httputil.ReverseProxy{
		Rewrite:       func(r *httputil.ProxyRequest) { r.SetURL(target) },
		Transport:     upstream,
		FlushInterval: -1, // Each event of a watch goes out at once.
		ErrorLog:      quiet,
	}
	server := httptest.NewUnstartedServer(http.HandlerFunc(p.serve))
	server.EnableHTTP2 = true
	server.TLS = &tls.Config{Certificates: []tls.Certificate{certificate}, NextProtos: []string{"h2", "http/1.1"}}
	server.Config.ErrorLog = quiet
	server.Config.ConnState = p.track
	server.StartTLS()
	c.onStop(func() {
		// The httptest server's own Close would wait for every watch to end.
		server.Config.Close()
		upstream.CloseIdleConnections()
	})

	p.Host = server.URL
	p.Kubeconfig, err = c.writeKubeconfig(p.Host, tokenUser(c.Token))
	if err != nil {
		return nil, err
	}
	return p, nil
}

// Intercept shows each later request to handle, from several goroutines. If handle returns true it has answered;
// otherwise the request goes on, so handle must put back a body that it reads.
// A call replaces the previous function, and nil removes it.
func (p *Proxy) Intercept(handle func(w http.ResponseWriter, r *http.Request) (answered bool)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.intercept = handle
}

// DropConnections breaks every open connection, with its watches and requests. Clients can connect again at once.
func (p *Proxy) DropConnections() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for connection := range p.connections {
		// Closing the TLS layer would say goodbye, which a broken network does not.
		connection.(*tls.Conn).NetConn().Close()
	}
}

func (p *Proxy) serve(w http.ResponseWriter, r *http.Request) {
	p.mu.Lock()
	intercept := p.intercept
	p.mu.Unlock()
	if intercept != nil && intercept(w, r) {
		return
	}
	p.forward.ServeHTTP(w, r)
}

func (p *Proxy) track(connection net.Conn, state http.ConnState) {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch state {
	case http.StateNew:
		p.connections[connection] = true
	case http.StateClosed, http.StateHijacked:
		delete(p.connections, connection)
	}
}
