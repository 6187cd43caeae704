package reconcile

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/internal/provider/api"
)

// needsLive reports whether what is sent depends on what is in the cluster.
func (d desired) needsLive() bool { return d.StandIns != nil || d.secret != nil || d.Watched }

// yielding leaves out the stand-ins that a controller has filled: the paths that synthesis names, and a Secret's
// empty values.
func (d desired) yielding(body kube.Map, live *api.Object) kube.Map {
	if live == nil {
		return body
	}
	for _, path := range d.StandIns {
		declared, _ := body.Find(path)
		current, present := kube.Map(live.Object).Find(path)
		if present && current != declared && !ownsSecretKey(live, path) {
			body, _ = body.Drop(path)
		}
	}
	return body
}

// ownsSecretKey tells a value that we wrote, and now declare empty, from one that a controller filled in.
func ownsSecretKey(live *api.Object, path string) bool {
	key, isData := strings.CutPrefix(path, "data.")
	return isData && fieldsOf(ourEntry(live)).Has(fieldpath.MakePathOrDie("data", key))
}

// changedSecretKeys lists the declared keys whose values are not known to be the live ones.
func (d desired) changedSecretKeys(live *api.Object) []string {
	var current kube.Map
	if live != nil {
		current = kube.Map(live.Object).Map("data")
	}
	return slices.DeleteFunc(d.secretKeys(), func(key string) bool {
		declared, known := d.secret.Data[key]
		return known && current[key] == declared
	})
}

var immutableWords = regexp.MustCompile(`(?i)immutable|(may not|cannot) (be )?change|updates to .* are forbidden`)

// immutableFields names the fields for which the server refused an update, if it did for no other reason.
func immutableFields(err error) string {
	var status apierrors.APIStatus
	if !apierrors.IsInvalid(err) || !errors.As(err, &status) || status.Status().Details == nil {
		return ""
	}
	var fields []string
	for _, cause := range status.Status().Details.Causes {
		if immutableWords.MatchString(cause.Message) && cause.Field != "" {
			fields = append(fields, cause.Field)
		}
	}
	return strings.Join(slices.Compact(fields), ", ")
}

// mayReplace is true by rule, and for our own Secrets and self-deleting Jobs, which hold nothing that is not declared.
func (d desired) mayReplace(live metav1.Object) bool {
	if d.Keep {
		return false
	}
	return d.Replace || (d.secret != nil || d.RunsOnce) && ourEntry(live).Manager != ""
}

func (d desired) immutableError(fields string) error {
	advice := "To have it deleted and made again, give it a rule with replace: true."
	switch {
	case d.fromChart:
		advice = "It differs from the chart. " +
			"Delete it by hand if it may go, or list the field under the release's leaveFields."
	case d.Keep:
		advice = "It is kept, so it is never replaced. Delete it by hand if it may go."
	case d.secret != nil:
		advice = "It was not made by this stack. Delete it by hand if it may go."
	}
	return fmt.Errorf("%s cannot be changed\n%s", fields, advice)
}
