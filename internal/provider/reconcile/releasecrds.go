package reconcile

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/internal/provider/api"
	"github.com/fluxstack/fluxstack/internal/provider/chart"
	"github.com/fluxstack/fluxstack/internal/provider/helmstore"
	"github.com/fluxstack/fluxstack/internal/provider/wire"
)

// crdsAnnotation names the release whose chart a CRD follows. Many charts bring copies of other projects' CRDs.
const crdsAnnotation = "fluxstack/release"

func chartCRDs(ctx context.Context, settings kube.Map) ([]kube.Map, error) {
	if settings["skip_crds"] == true {
		return nil, nil
	}
	source := chart.Source{
		Repository: settings.String("repository"), Chart: settings.String("chart"), Version: settings.String("version"),
		Username: settings.String("repository_username"), Password: settings.String("repository_password"),
		CAFile:   settings.String("repository_ca_file"),
		CertFile: settings.String("repository_cert_file"), KeyFile: settings.String("repository_key_file"),
		PassCredentials: settings["pass_credentials"] == true, DependencyUpdate: settings["dependency_update"] == true,
		Verify: settings["verify"] == true, Keyring: settings.String("keyring"),
	}
	return chart.CRDs(ctx, source, settings.Strings("values"))
}

// applyCRDs applies a chart's crds folders, which Helm never upgrades. Like Helm, it never deletes them.
// installedAt is zero but for a release that is new to us and exists, whose CRDs have no mark yet.
func (s *Session) applyCRDs(
	ctx context.Context, client *api.Client, release string, settings kube.Map, installedAt time.Time,
) (Records, []Failure) {
	bodies, err := chartCRDs(ctx, settings)
	if err != nil {
		return nil, s.releaseFailure(release, err)
	}
	objects, err := lookUp(ctx, client, bodies, release)
	if err != nil {
		return nil, s.releaseFailure(release, err)
	}
	declared, marks := s.file.Releases[release], metav1.ObjectMeta{Annotations: map[string]string{crdsAnnotation: release}}
	applied, errs := make([]*api.Object, len(objects)), make([]error, len(objects))
	each(len(objects), func(i int) {
		follows, err := s.followsChart(ctx, client, objects[i], release, installedAt)
		if err != nil || !follows {
			errs[i] = err
			return
		}
		applied[i], _, errs[i] = s.mendObject(ctx, client, declared, objects[i].withMarks(marks))
		if errs[i] == nil && objects[i].GroupKind == kube.Definition {
			errs[i] = objects[i].await(ctx, client, applied[i], declared)
		}
	})
	records := Records{}
	for i, o := range objects {
		if applied[i] != nil {
			records[o.key()] = Record{APIVersion: o.APIVersion, UID: applied[i].GetUID(), Version: ownedFields(applied[i])}
		}
	}
	return records, failuresOf(declared, objects, errs)
}

// firstDeployed is when a release was installed.
func firstDeployed(ctx context.Context, client *api.Client, revision helmstore.Revision) (time.Time, error) {
	content, err := contentOf(ctx, client, revision)
	if err != nil {
		return time.Time{}, err
	}
	return time.Parse(time.RFC3339, content.String("info", "first_deployed"))
}

// crdLead is how long before a release Helm may create its CRDs: it waits a minute for them.
const crdLead = 2 * time.Minute

// followsChart is false for a CRD that is someone else's. One with no mark must have come with the release.
func (s *Session) followsChart(
	ctx context.Context, client *api.Client, o chartObject, release string, installedAt time.Time,
) (bool, error) {
	switch {
	case s.isClaimed(o):
		return false, nil
	case o.live == nil:
		return true, nil
	case ownersOf(o.live) != Owners{}:
		return false, nil
	}
	switch follows := o.live.Annotations[crdsAnnotation]; follows {
	case release:
		return true, nil
	case "":
		return !installedAt.IsZero() && o.live.CreationTimestamp.After(installedAt.Add(-crdLead)), nil
	default:
		// That release may have been renamed or removed.
		history, err := readHistory(ctx, client, follows)
		if apierrors.IsForbidden(err) {
			return false, nil
		}
		return len(history) == 0 && s.file.Releases[follows] == nil, err
	}
}

// ownedFields changes when someone edits a field that we applied, as that takes it from us.
func ownedFields(live metav1.Object) string {
	encoded, _ := json.Marshal(ourEntry(live).FieldsV1) // it was decoded from JSON
	return wire.Digest(encoded)[:16]
}

// changedCRD says which of a chart's CRDs has been edited or deleted, if any has.
func changedCRD(ctx context.Context, client *api.Client, records Records) (string, error) {
	keys := slices.Sorted(maps.Keys(records))
	changes, errs := make([]string, len(keys)), make([]error, len(keys))
	each(len(keys), func(i int) {
		var live *api.Metadata
		live, errs[i] = readMetadata(ctx, client, records[keys[i]].ref(keys[i]))
		if live == nil {
			changes[i] = keys[i] + ": was deleted"
		} else if (ownersOf(live) == Owners{}) && ownedFields(live) != records[keys[i]].Version {
			changes[i] = keys[i] + ": was edited"
		}
	})
	return joinLines(changes), cmp.Or(errs...)
}
