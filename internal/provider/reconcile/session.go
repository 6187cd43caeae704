// Package reconcile compares, applies and deletes the objects of one cluster. It knows nothing of Terraform's protocol.
package reconcile

import (
	"context"
	"sync"
	"time"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/internal/provider/api"
	"github.com/fluxstack/fluxstack/internal/provider/wire"
)

// Session is one plan or one apply. All of a cluster's resources share it, and are called side by side.
type Session struct {
	file *wire.File
	// connection is nil while it depends on something that the apply has yet to make.
	connection *api.Connection
	claims     claims
	objects    map[string]*wire.Object
	// members lists the keys of the objects that each gate waits for.
	members  map[string][]string
	findings findings

	mutex  sync.Mutex
	client *api.Client
	// found is empty until the cluster has been identified.
	found identity
	// changing holds the keys of the objects that this plan changes, or that this apply has written.
	changing map[string]bool
	// revised holds doesChange or mayChange for those among them that are watched, and whose data is at stake.
	revised sync.Map
	// trials holds the outcome of each dry run by the digest of what was sent, so that none is made twice.
	trials map[string]error
	// namespaces holds, for each namespace that a plan asked about, whether it exists.
	namespaces map[string]func() bool
	// carried holds each group's records between its refresh and its plan, or between the halves of a replacement.
	carried map[string]Records
	// leaving holds the records of objects that their group no longer declares, for the cleanup.
	leaving Records
	// unlisted holds the inventory's entries for objects that the stack no longer declares.
	unlisted          Records
	swept, destroying bool
	// holding says that a release may leave objects for the cleanup, which no plan can name.
	holding bool
}

// NewSession makes no request.
func NewSession(file *wire.File, connection *api.Connection) *Session {
	s := &Session{
		file: file, connection: connection, claims: claimsOf(file),
		objects: map[string]*wire.Object{}, members: map[string][]string{},
		changing: map[string]bool{}, trials: map[string]error{}, namespaces: map[string]func() bool{},
		carried: map[string]Records{}, leaving: Records{},
	}
	for _, group := range file.Groups {
		for _, o := range group {
			s.objects[o.Key] = o
			for _, gate := range o.Gates {
				s.members[gate] = append(s.members[gate], o.Key)
			}
		}
	}
	return s
}

// Client keeps no failure: the apply may yet write the kubeconfig.
func (s *Session) Client() (*api.Client, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.client != nil {
		return s.client, nil
	}
	if s.connection == nil {
		return nil, errUnknownConnection
	}
	client, err := api.New(*s.connection)
	s.client = client
	return client, err
}

// CanConnect reports whether the way into the cluster is known yet.
func (s *Session) CanConnect() bool { return s.connection != nil }

// reach returns a client once the server has answered.
func (s *Session) reach(ctx context.Context, patience time.Duration) (*api.Client, error) {
	client, err := s.Client()
	if err != nil {
		return nil, err
	}
	return api.Retry(ctx, patience, api.IsPassing, func() (*api.Client, error) { return client, client.Ping(ctx) })
}

func (s *Session) markChanging(key string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.changing[key] = true
}

func (s *Session) isChanging(key string) bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.changing[key]
}

// Carry keeps a group's records for a later call, to which Terraform will pass none.
func (s *Session) Carry(group string, records Records) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.carried[group] = records
}

// Carried returns what Carry was given.
func (s *Session) Carried(group string) Records {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.carried[group]
}

func refOf(o *wire.Object) api.Ref { return api.Ref{ID: o.ID(), APIVersion: o.APIVersion} }

func coreRef(kind kube.GroupKind, namespace, name string) api.Ref {
	return api.Ref{ID: kind.Named(namespace, name), APIVersion: "v1"}
}
