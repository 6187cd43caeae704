package kube

import (
	"context"
	"errors"
	"os"
	"sync"
)

// Pool lends clusters, each to one borrower at a time. Emptying a cluster costs far less than starting one.
// The zero value is ready to use.
type Pool struct {
	mu   sync.Mutex
	idle []*pooled
}

type pooled struct {
	*Cluster
	baseline *baseline
}

// Loan is a cluster that holds only what a new one would. Its Stop ends what the borrower started, and not the servers.
type Loan struct {
	*Cluster
	from *Pool
	lent *pooled
}

// Borrow starts a cluster if none is idle. The borrower's kubeconfigs, caches and logs go to dir.
func (p *Pool) Borrow(ctx context.Context, dir string) (*Loan, error) {
	lent, err := p.take(ctx)
	if err != nil {
		return nil, err
	}
	view := &Cluster{Kubeconfig: lent.Kubeconfig, Context: lent.Context, dir: dir, owner: lent.Cluster}
	view.Host, view.CA, view.Token = lent.Host, lent.CA, lent.Token
	view.ClientCertificate, view.ClientKey = lent.ClientCertificate, lent.ClientKey
	view.ca, view.Client, view.http, view.metadata, view.core = lent.ca, lent.Client, lent.http, lent.metadata, lent.core
	view.alive, view.end = context.WithCancel(lent.alive)
	return &Loan{Cluster: view, from: p, lent: lent}, nil
}

func (p *Pool) take(ctx context.Context) (*pooled, error) {
	if idle := p.takeIdle(); idle != nil {
		return idle, nil
	}
	dir, err := os.MkdirTemp("", "fluxstack-cluster-")
	if err != nil {
		return nil, err
	}
	cluster, err := Start(ctx, dir)
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	started := &pooled{Cluster: cluster}
	started.baseline, err = cluster.takeBaseline(ctx)
	if err != nil {
		started.discard()
		return nil, err
	}
	return started, nil
}

func (p *Pool) takeIdle() *pooled {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.idle) == 0 {
		return nil
	}
	last := p.idle[len(p.idle)-1]
	p.idle = p.idle[:len(p.idle)-1]
	return last
}

// maxIdle is small, since an idle cluster uses as much processor time in three minutes as a start does.
const maxIdle = 2

func (p *Pool) keep(emptied *pooled) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, emptied)
	if len(p.idle) > maxIdle {
		p.idle[0].discard()
		p.idle = p.idle[1:]
	}
}

// Close stops the idle clusters.
func (p *Pool) Close() {
	for idle := p.takeIdle(); idle != nil; idle = p.takeIdle() {
		idle.discard()
	}
}

func (p *pooled) discard() {
	p.Stop()
	_ = os.RemoveAll(p.dir) // A failure costs only space.
}

// Return empties the cluster for the next borrower. If that fails it discards the cluster, and says why.
func (l *Loan) Return() error {
	l.Stop()
	if err := l.lent.reset(l.lent.alive, l.lent.baseline); err != nil {
		l.lent.discard()
		return err
	}
	l.from.keep(l.lent)
	return nil
}

// Discard stops the cluster for good, as when something may still be writing to it.
func (l *Loan) Discard() {
	l.Stop()
	l.lent.discard()
}
