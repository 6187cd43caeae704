package reconcile

import (
	"context"
	"crypto/rand"
	"maps"
	"strings"

	"github.com/fluxstack/fluxstack/internal/provider/wire"
)

// A group's records go with the group, and Terraform may remove a group in an apply that then fails. So a resource that
// comes before every group, and goes after them, lists each object before it is applied, and until it is gone.

// NewMark returns the value that a new inventory's objects get for the stack annotation. It differs even from that of
// another project's stack with the same name.
func (s *Session) NewMark() string { return s.file.Stack + "/" + strings.ToLower(rand.Text()[:8]) }

// Listed returns an inventory with an entry for each object that is declared now.
func (s *Session) Listed(inventory Records, mark string) Records {
	listed := Records{}
	maps.Copy(listed, inventory)
	for key, o := range s.objects {
		entry := Record{
			APIVersion: o.APIVersion, Owners: Owners{Stack: mark},
			Edges: o.Edges, Keep: o.Keep, Timeout: o.Timeout, Defines: o.Defines,
		}
		if !o.IfMissing {
			listed[key] = entry
		}
		if o.RunsOnce {
			marker := markerOf(o.ID())
			entry.APIVersion = marker.APIVersion
			listed[wire.Key(marker.ID)] = entry
		}
	}
	for release := range s.file.Releases {
		listed[wire.FullKey(wire.ReleaseID(release))] = Record{APIVersion: releaseVersion, Owners: Owners{Stack: mark}}
	}
	return listed
}

// IsListed reports whether an inventory already has what Listed would add that a deletion depends on.
func (s *Session) IsListed(inventory Records) bool {
	return maps.EqualFunc(inventory, s.Listed(inventory, ""), func(was, now Record) bool { return was.Keep == now.Keep })
}

// RefreshInventory drops the entries of undeclared objects that are gone or not ours to delete, and passes the rest to
// the cleanup.
func (s *Session) RefreshInventory(ctx context.Context, inventory Records, mark string) (Records, []Failure) {
	declared, undeclared := s.Listed(nil, mark), maps.Clone(inventory)
	maps.DeleteFunc(undeclared, func(key string, _ Record) bool { return declared[key].APIVersion != "" })
	doomed, failures := s.doomedWithReleases(ctx, undeclared)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.unlisted = doomed
	maps.Copy(declared, doomed)
	return declared, failures
}
