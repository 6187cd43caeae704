package reconcile

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/fluxstack/fluxstack/internal/kube"
	"github.com/fluxstack/fluxstack/internal/native"
	"github.com/fluxstack/fluxstack/internal/provider/api"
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
	merged, err := patiently(ctx, func() (*api.Object, error) { return client.TryApply(ctx, refOf(d.Object), body) })
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.trials[trialName(d)] = err
	return merged, err
}

func trialName(d desired) string {
	secret, _ := json.Marshal(d.secret) // strings only
	return d.Key + d.digest() + native.Digest(secret)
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
	return tryAfresh(ctx, c.client, d, ref)
}

// tryAfresh asks whether the server would take the object if it did not exist.
func tryAfresh(ctx context.Context, client *api.Client, d desired, ref api.Ref) error {
	spec, err := d.spec()
	if err == nil {
		err = client.TryCreate(ctx, ref, spec.Body)
	}
	// The live object holds the Service's address, port or quota, and frees it when it goes.
	if err != nil && (strings.Contains(err.Error(), "already allocated") || strings.Contains(err.Error(), "exceeded quota")) {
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

// isMalformed reports whether the server found fault with the object itself, and not with its surroundings.
func isMalformed(err error) bool {
	if err == nil || strings.Contains(err.Error(), "denied request") || strings.Contains(err.Error(), "denied the request") {
		return false
	}
	return apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) || strings.Contains(err.Error(), "failed to create typed patch object")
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
	case api.IsPassing(err):
		return true
	case isMalformed(err):
		return !d.ID().Builtin() && (c.unsettled || slices.ContainsFunc(d.After, c.isChangingDefinition))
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
		if o != nil && (c.isChanging(name) && !slices.Contains(plainKinds, o.ID().GroupKind) || c.anyChanging(o.After, seen)) {
			return true
		}
	}
	return false
}

func (c check) isChangingDefinition(name string) bool {
	return c.isChanging(name) && c.objects[name].ID().GroupKind == kube.Definition
}

func handoverError(ref api.Ref) error {
	return fmt.Errorf("its new resource is of the kubernetes provider, which cannot adopt an object that exists\n"+
		"Nothing was changed. If the object is in a manifest set, give it a rule with adopt: true. Otherwise delete it just before you apply:\n"+
		"  kubectl delete %s %s --namespace %s", strings.ToLower(ref.GroupKind.String()), ref.Name, cmp.Or(ref.Namespace, kube.DefaultNamespace))
}
