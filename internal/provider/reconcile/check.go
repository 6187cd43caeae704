package reconcile

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/internal/provider/api"
	"github.com/fluxstack/fluxstack/internal/provider/wire"
)

// check finds, by dry runs, the changes of one group that the server would reject.
type check struct {
	*Session
	client *api.Client
	// unsettled says that a release, or a resource of the user's, changes before the group does.
	unsettled bool
	// installing says that the plan changes something that could add a kind or a namespace.
	installing bool
}

func (s *Session) newCheck(client *api.Client, outline Outline, unsettled bool) check {
	c := check{Session: s, client: client, unsettled: unsettled}
	for i, d := range outline.desired {
		c.installing = c.installing || outline.changed[i] && d.ID().RunsPods()
	}
	return c
}

// try makes a dry run of an apply.
func (s *Session) try(ctx context.Context, client *api.Client, d desired, live *api.Object) (*api.Object, error) {
	spec, err := d.spec()
	if err != nil {
		return nil, err
	}
	body := d.yielding(spec.Body, live)
	if live != nil && d.ID().RollsOut() {
		body = keepingRestart(body, live)
	}
	merged, err := patiently(ctx, func() (*api.Object, error) { return client.TryApply(ctx, refOf(d.Object), body) })
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.trials[trialName(d)] = err
	return merged, err
}

func trialName(d desired) string {
	secret, _ := json.Marshal(d.secret) // strings only
	return d.Key + d.digest() + wire.Digest(secret)
}

// replacedError is no failure: the object cannot be updated, and may be replaced.
type replacedError string

func (e replacedError) Error() string {
	return "is deleted and made again, as " + string(e) + " cannot be changed"
}

func (c check) object(ctx context.Context, d desired, live *api.Object, record Record) error {
	ref := refOf(d.Object)
	namespace, err := c.client.Namespace(ctx, ref)
	if err != nil {
		return err
	}
	if namespace != "" && !record.exists() && !c.hasNamespace(ctx, namespace) {
		return c.inAnotherNamespace(ctx, d, namespace)
	}
	c.mutex.Lock()
	err, tried := c.trials[trialName(d)]
	c.mutex.Unlock()
	if !tried {
		_, err = c.try(ctx, c.client, d, live)
	}
	if isRepairable(err) {
		if _, _, repairErr := tryRepair(ctx, c.client, d, err); repairErr == nil {
			return nil
		}
	}
	fields := immutableFields(err)
	if fields == "" {
		return err
	}
	current, err := c.client.Metadata(ctx, ref)
	if err != nil || current == nil {
		return err
	}
	if !d.mayReplace(current) {
		return d.immutableError(fields)
	}
	return cmp.Or(tryAfresh(ctx, c.client, d, ref), error(replacedError(fields)))
}

// tryAfresh asks whether the server would take the object if it did not exist.
func tryAfresh(ctx context.Context, client *api.Client, d desired, ref api.Ref) error {
	spec, err := d.spec()
	if err == nil {
		err = client.TryCreate(ctx, ref, spec.Body)
	}
	// The live object holds the Service's address, port or quota, and frees it when it goes.
	if mentions(err, "already allocated", "exceeded quota") {
		return nil
	}
	return err
}

// hasNamespace is true unless the server says otherwise: a user may have no right to ask.
func (c check) hasNamespace(ctx context.Context, name string) bool {
	c.mutex.Lock()
	if c.namespaces[name] == nil {
		c.namespaces[name] = sync.OnceValue(func() bool {
			live, err := c.client.Metadata(ctx, coreRef(kube.Namespace, "", name))
			return err != nil || live != nil
		})
	}
	exists := c.namespaces[name]
	c.mutex.Unlock()
	return exists()
}

// inAnotherNamespace checks the fields of an object whose namespace is yet to be made. What admission says of the
// stand-in namespace tells nothing.
func (c check) inAnotherNamespace(ctx context.Context, d desired, namespace string) error {
	ref := refOf(d.Object)
	ref.Namespace = kube.DefaultNamespace
	if err := tryAfresh(ctx, c.client, d, ref); isMalformed(err) {
		return err
	}
	return missingNamespaceError(namespace)
}

type missingNamespaceError string

func (e missingNamespaceError) Error() string {
	return fmt.Sprintf("the namespace %s does not exist; declare it, or depend on what makes it", string(e))
}

// mentions is for the rejections that only their words tell apart.
func mentions(err error, phrases ...string) bool {
	isInMessage := func(phrase string) bool { return strings.Contains(err.Error(), phrase) }
	return err != nil && slices.ContainsFunc(phrases, isInMessage)
}

// isMalformed reports whether the server found fault with the object itself, and not with its surroundings.
func isMalformed(err error) bool {
	if mentions(err, "denied request", "denied the request") {
		return false
	}
	return apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) || mentions(err, "failed to create typed patch object")
}

// mayPass reports whether the apply may get another answer than the dry run did.
func (c check) mayPass(d desired, err error, record Record) bool {
	_, lacksNamespace := err.(missingNamespaceError) //nolint:errorlint // it is never wrapped
	prepared := c.unsettled || c.anyChanging(d.After, map[string]bool{})
	switch {
	case lacksNamespace || api.IsUnknownKind(err):
		// A destroy plans first, and must get past an unchanged object whose namespace or CRD has gone.
		return prepared || c.installing || record.Digest == d.digest()
	case !api.IsAnswer(err):
		return false
	case api.IsPassing(err), c.mayBeCleared(d, err):
		return true
	case isMalformed(err):
		return !d.ID().Builtin() && c.unsettled
	}
	return prepared
}

// plainKinds have no say in whether the server admits another object.
var plainKinds = []kube.GroupKind{kube.ConfigMap, kube.Secret, kube.Service}

// anyChanging reports whether the plan changes one of these objects or gates, or what they wait for.
func (c check) anyChanging(names []string, seen map[string]bool) bool {
	for _, name := range names {
		if seen[name] {
			continue
		}
		seen[name] = true
		o := c.objects[name]
		if o == nil && c.anyChanging(c.members[name], seen) {
			return true
		}
		hasSay := o != nil && c.isChanging(name) && !slices.Contains(plainKinds, o.ID().GroupKind)
		if hasSay || o != nil && c.anyChanging(o.After, seen) {
			return true
		}
	}
	return false
}

var resourceQuota = kube.GroupKind{Kind: "ResourceQuota"}

// mayBeCleared reports whether a change to another object of this apply may take away the cause of a rejection.
func (s *Session) mayBeCleared(d desired, err error) bool {
	isChanging := func(kind kube.GroupKind) func(string) bool {
		return func(key string) bool {
			return key != d.Key && s.isChanging(key) && s.objects[key].ID().GroupKind == kind
		}
	}
	all := func() []string { return slices.Collect(maps.Keys(s.objects)) }
	switch {
	case mentions(err, "exceeded quota"):
		return slices.ContainsFunc(all(), isChanging(resourceQuota))
	case mentions(err, "already allocated"):
		return slices.ContainsFunc(all(), isChanging(kube.Service))
	}
	return isMalformed(err) && slices.ContainsFunc(d.After, isChanging(kube.Definition))
}

func handoverError(ref api.Ref) error {
	return fmt.Errorf("its new resource is of the kubernetes provider, which cannot adopt an object that exists\n"+
		"Nothing was changed. If the object is in a manifest set, give it a rule with adopt: true. "+
		"Otherwise delete it just before you apply:\n  kubectl delete %s %s --namespace %s",
		strings.ToLower(ref.GroupKind.String()), ref.Name, cmp.Or(ref.Namespace, kube.DefaultNamespace))
}
