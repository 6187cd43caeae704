// Package helmstore reads and edits the Secrets in which Helm stores the revisions of a release.
package helmstore

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/internal/provider/api"
)

// The statuses of a revision that matter here.
const (
	Deployed    = "deployed"
	Superseded  = "superseded"
	Failed      = "failed"
	Uninstalled = "uninstalled"
)

// Revision is the metadata of one revision's Secret. Helm copies labels that are not its own to the next revision.
type Revision struct{ *api.Metadata }

// Release is the name of the revision's release, as in "apps/shop".
func (r Revision) Release() string { return r.Namespace + "/" + r.Labels["name"] }

// Number counts from 1.
func (r Revision) Number() int {
	number, _ := strconv.Atoi(r.Labels["version"]) // Helm wrote it
	return number
}

// Status is as "helm history" prints it.
func (r Revision) Status() string { return r.Labels["status"] }

// Succeeded reports whether the revision was ever deployed.
func (r Revision) Succeeded() bool { return r.Status() == Deployed || r.Status() == Superseded }

func (r Revision) ref() api.Ref { return secret(r.Namespace, r.Name) }

func secret(namespace, name string) api.Ref {
	return api.Ref{ID: kube.Secret.Named(namespace, name), APIVersion: "v1"}
}

// Label sets labels, and removes those that are given as empty.
func (r Revision) Label(ctx context.Context, client *api.Client, labels map[string]string) error {
	changes := map[string]any{}
	for key, value := range labels {
		changes[key] = value
		if value == "" {
			changes[key] = nil
		}
	}
	return client.Merge(ctx, r.ref(), api.FieldManager, kube.Map{}.With(changes, "metadata", "labels"))
}

// Delete removes the revision, and leaves its objects.
func (r Revision) Delete(ctx context.Context, client *api.Client) error {
	return client.Delete(ctx, r.ref(), r.UID)
}

// History is a release's revisions, oldest first. It is empty for a release that does not exist.
type History []Revision

// Last is the newest revision of a history that is not empty.
func (h History) Last() Revision { return h[len(h)-1] }

// Recent returns the last revision and those back to the one that succeeded before it. The cluster may hold the
// objects of any of them.
func (h History) Recent() History {
	for i := len(h) - 2; i >= 0; i-- {
		if h[i].Succeeded() {
			return h[i:]
		}
	}
	return h
}

// Read returns the history of a release that is named as in "apps/shop".
func Read(ctx context.Context, client *api.Client, release string) (History, error) {
	namespace, name, _ := strings.Cut(release, "/")
	history, err := list(ctx, client, namespace, "name="+name)
	slices.SortFunc(history, func(a, b Revision) int { return a.Number() - b.Number() })
	return history, err
}

// DeployedIn returns the deployed revision of each release in a namespace.
func DeployedIn(ctx context.Context, client *api.Client, namespace string) ([]Revision, error) {
	return list(ctx, client, namespace, "status="+Deployed)
}

func list(ctx context.Context, client *api.Client, namespace, selector string) (revisions []Revision, err error) {
	found, err := client.ListMetadata(ctx, secret(namespace, ""), "owner=helm,"+selector)
	for i := range found {
		revisions = append(revisions, Revision{&found[i]})
	}
	return revisions, err
}
