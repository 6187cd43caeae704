package reconcile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/internal/provider/api"
)

// A context or a host may come to name another cluster. That one is filled if it has nothing to lose, as when it was
// made afresh, and is refused otherwise.

// Inventory is what state remembers of a stack in one cluster.
type Inventory struct {
	// Mark is what the stack's objects are annotated with.
	Mark string
	// Cluster is an identity, as text. It is empty in the state of earlier versions.
	Cluster string
	Listed  Records
	// DeployKeys is the file's, as last seen. Terraform deletes by name a Secret that has left it since.
	DeployKeys []string
}

// identity tells clusters apart.
type identity struct {
	// uid is that of the Namespace kube-system, which not every user may read.
	uid    string
	server string
}

func parseIdentity(text string) identity {
	uid, server, _ := strings.Cut(text, "@")
	return identity{uid, server}
}

func (i identity) String() string { return i.uid + "@" + i.server }

func (i identity) matches(other identity) bool {
	if i.uid != "" && other.uid != "" {
		return i.uid == other.uid
	}
	return i.server == other.server
}

func (s *Session) identify(ctx context.Context, patience time.Duration) (*api.Client, identity, error) {
	client, err := s.reach(ctx, patience)
	s.mutex.Lock()
	found := s.found
	s.mutex.Unlock()
	if err != nil || found.server != "" {
		return client, found, err
	}
	system, err := api.Retry(ctx, patience, api.IsPassing, func() (*api.Metadata, error) {
		return client.Metadata(ctx, coreRef(kube.Namespace, "", metav1.NamespaceSystem))
	})
	if err != nil && !apierrors.IsForbidden(err) {
		return nil, found, err
	}
	found.server = client.Server
	if err == nil && system != nil {
		found.uid = string(system.UID)
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.found = found
	return client, found, nil
}

// Identify returns the Cluster of a new inventory. It fails unless the cluster answers, so that state never holds an
// inventory of a cluster that was never there.
func (s *Session) Identify(ctx context.Context) (string, error) {
	_, found, err := s.identify(ctx, writePatience)
	return found.String(), err
}

// reachPlanned is reach for an apply. Terraform does not call an inventory that a saved plan leaves as it is.
func (s *Session) reachPlanned(ctx context.Context, planned string) (*api.Client, error) {
	client, found, err := s.identify(ctx, writePatience)
	if err == nil && !found.matches(parseIdentity(planned)) {
		return nil, errors.New("this is not the cluster that the plan was made for; check the context, and plan again")
	}
	return client, err
}

// Recognize reports whether the connection leads to an inventory's cluster, and returns the Cluster to remember.
func (s *Session) Recognize(ctx context.Context, inventory Inventory) (cluster string, isSame bool, err error) {
	client, found, err := s.identify(ctx, readPatience)
	known := parseIdentity(inventory.Cluster)
	switch {
	case err != nil:
		return "", false, err
	case found.matches(known):
		return identity{cmp.Or(known.uid, found.uid), known.server}.String(), true, nil
	case found.uid != "" && known.uid != "":
		return found.String(), false, nil
	case inventory.Cluster == "" && len(inventory.Listed) == 0:
		return found.String(), true, nil
	}
	// Without two uids to compare, the objects tell: a cluster may have more than one address.
	lives, err := existing(ctx, client, inventory.Listed)
	for key, live := range lives {
		if inventory.Listed[key].isLive(live) {
			return identity{cmp.Or(found.uid, known.uid), found.server}.String(), true, nil
		}
	}
	return found.String(), false, err
}

// DeployKeys returns what an inventory remembers of the file.
func (s *Session) DeployKeys() []string { return s.file.DeployKeys }

const mostCollisionsShown = 20

// Admit is Recognize, but refuses another cluster in which the stack would overwrite or delete what is someone else's.
func (s *Session) Admit(ctx context.Context, inventory Inventory) (cluster string, isSame bool, err error) {
	cluster, isSame, err = s.Recognize(ctx, inventory)
	if err != nil || isSame {
		return cluster, isSame, err
	}
	taken, err := s.collisions(ctx, inventory)
	if err != nil || len(taken) == 0 {
		return cluster, false, err
	}
	if more := len(taken) - mostCollisionsShown; more > 0 {
		taken = append(taken[:mostCollisionsShown], fmt.Sprintf("and %d more", more))
	}
	return "", false, fmt.Errorf("this is not the cluster that the stack %s was applied to\n"+
		"It has objects that the stack would overwrite or delete, and did not make:\n  %s\n"+
		"Check the context. To take over this cluster and these objects, run:\n  terraform state rm fluxstack_inventory.%s",
		s.file.Stack, strings.Join(taken, "\n  "), s.file.Cluster)
}

func (s *Session) collisions(ctx context.Context, inventory Inventory) ([]string, error) {
	client, err := s.Client()
	if err != nil {
		return nil, err
	}
	written := s.Listed(nil, inventory.Mark)
	for _, key := range slices.Concat(inventory.DeployKeys, s.file.DeployKeys) {
		written[key] = Record{APIVersion: "v1"}
	}
	lives, err := existing(ctx, client, written)
	maps.DeleteFunc(lives, func(key string, live *api.Metadata) bool {
		kind := written[key].ref(key).GroupKind
		return written[key].isLive(live) || isNobodys(kind, live) || s.isSharedWithNeighbour(kind, live)
	})
	taken := slices.Sorted(maps.Keys(lives))
	for _, release := range slices.Sorted(maps.Keys(s.file.Releases)) {
		history, readErr := readHistory(ctx, client, release)
		err = cmp.Or(err, readErr)
		// The state of earlier versions has no identity, and its releases have no mark.
		if len(history) > 0 && !isMarked(history, inventory.Mark) && inventory.Cluster != "" {
			taken = append(taken, "Helm release "+release)
		}
	}
	return taken, err
}

// isSharedWithNeighbour is true of what the stack shares with another of the project, which has filled the cluster first.
func (s *Session) isSharedWithNeighbour(kind kube.GroupKind, live *api.Metadata) bool {
	return s.claims.otherStacks.has(kind, live) && slices.Contains(s.file.Neighbours, stackOf(ownersOf(live).Stack))
}

// controlPlane lists the field managers that fill a new cluster. In k3s, one program is all of it.
var controlPlane = []string{
	"kube-apiserver", "kube-controller-manager", "clusterrole-aggregation-controller",
	"api-priority-and-fairness-config-producer-v1", "k3s",
}

// isNobodys is true of an object that only the control plane has written.
func isNobodys(kind kube.GroupKind, live *api.Metadata) bool {
	if len(live.ManagedFields) == 0 {
		// An object that was made with nothing but a name has no manager.
		return kind == kube.ServiceAccount && live.Name == "default"
	}
	return !slices.ContainsFunc(live.ManagedFields, func(entry metav1.ManagedFieldsEntry) bool {
		return entry.Subresource == "" && !slices.Contains(controlPlane, entry.Manager)
	})
}
