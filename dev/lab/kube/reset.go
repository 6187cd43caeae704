package kube

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
)

// calm is how long nothing may be written before the controllers count as finished.
const calm = 100 * time.Millisecond

// baseline is what a new cluster holds and serves.
type baseline struct {
	entries  map[string]etcdEntry
	versions []string
}

// isHeartbeat tells the lease that the API server renews for as long as it runs.
func isHeartbeat(key string) bool {
	return strings.HasPrefix(key, "/registry/leases/kube-system/apiserver-")
}

var admissionPolicy = regexp.MustCompile(`^/registry/(validating|mutating)admissionpolic`)

// takeBaseline waits for what the controllers add to a new cluster, since they would add it again after each reset.
func (c *Cluster) takeBaseline(ctx context.Context) (*baseline, error) {
	taken := &baseline{entries: map[string]etcdEntry{}}
	var revision int64
	settled := func(ctx context.Context) (bool, error) {
		if c.core.Get().Namespace("default").Resource("serviceaccounts").Name("default").Do(ctx).Error() != nil {
			return false, nil
		}
		answer, err := c.callEtcd(ctx, "range", everyObject(false))
		for _, entry := range answer.Entries {
			taken.entries[string(entry.Key)] = entry
		}
		previous := revision
		revision = answer.Header.Revision
		return revision == previous, err
	}
	err := wait.PollUntilContextTimeout(ctx, 5*calm, time.Minute, true, settled)
	if err != nil {
		return nil, fmt.Errorf("wait for a new cluster to settle: %w", err)
	}
	taken.versions, err = c.servedVersions(ctx)
	return taken, err
}

// reset puts the baseline back. It writes to etcd itself, so no finalizer or webhook can hold it up.
// The API server and the controllers learn of it through their watches.
func (c *Cluster) reset(ctx context.Context, to *baseline) error {
	if c.server.restarted.Load() {
		return errors.New("the API server was restarted, and the controllers may still be backing off")
	}
	// A controller may write once more, for an object that it has not yet seen go.
	restored := func(ctx context.Context) (bool, error) {
		writes, err := c.restore(ctx, to)
		if err != nil || writes > 0 {
			return false, err
		}
		versions, err := c.servedVersions(ctx)
		return slices.Equal(versions, to.versions), err
	}
	return wait.PollUntilContextTimeout(ctx, calm, 30*time.Second, true, restored)
}

func (c *Cluster) restore(ctx context.Context, to *baseline) (writes int, err error) {
	live, err := c.callEtcd(ctx, "range", everyObject(true))
	if err != nil {
		return 0, err
	}
	revisions := map[string]int64{}
	for _, entry := range live.Entries {
		key := string(entry.Key)
		revisions[key] = entry.Revision
		if _, belongs := to.entries[key]; belongs || isHeartbeat(key) {
			continue
		}
		if admissionPolicy.MatchString(key) {
			return 0, errors.New("it has an admission policy, which the API server enforces for a while after it is gone")
		}
		if _, err := c.callEtcd(ctx, "deleterange", etcdRequest{Key: entry.Key}); err != nil {
			return 0, err
		}
		writes++
	}
	for key, entry := range to.entries {
		if revisions[key] == entry.Revision || isHeartbeat(key) {
			continue
		}
		answer, err := c.callEtcd(ctx, "put", etcdRequest{Key: entry.Key, Value: entry.Value})
		if err != nil {
			return 0, err
		}
		entry.Revision = answer.Header.Revision
		to.entries[key] = entry
		writes++
	}
	return writes, nil
}

func (c *Cluster) servedVersions(ctx context.Context) (versions []string, err error) {
	_, body, err := c.fetch(ctx, c.Host+"/apis")
	if err != nil {
		return nil, err
	}
	var groups metav1.APIGroupList
	if err := json.Unmarshal(body, &groups); err != nil {
		return nil, fmt.Errorf("list API groups: %w", err)
	}
	return slices.Sorted(slices.Values(metav1.ExtractGroupVersions(&groups))), nil
}
