package reconcile

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/internal/provider/api"
	"github.com/fluxstack/fluxstack/internal/provider/helmstore"
	"github.com/fluxstack/fluxstack/internal/provider/wire"
)

// ReleaseInputs is what Terraform works out for a release.
type ReleaseInputs struct {
	Inputs
	// Settings holds the arguments of the helm_release. It is nil while any is unknown.
	Settings kube.Map
}

func (in ReleaseInputs) digest() string {
	encoded, _ := json.Marshal([]any{in.Settings, in.SecretNames()}) // it was decoded from Terraform's values
	return wire.Digest(encoded)[:16]
}

// SecretNames lists the names of a release's secret values.
func (in Inputs) SecretNames() []string {
	secret := in.Secrets[wire.SecretValues]
	return desired{secret: &secret}.secretKeys()
}

// staleSecrets lists the secret values that a revision is not known to have.
func (in Inputs) staleSecrets(content helmstore.Content) []string {
	return slices.DeleteFunc(in.SecretNames(), func(name string) bool {
		declared, known := in.Secrets[wire.SecretValues].Data[name]
		stored, isText := content.Map.Map("config").Get(wire.ValuePath(name)...).(string)
		return known && isText && declared == base64.StdEncoding.EncodeToString([]byte(stored))
	})
}

func hasValues(inputs ReleaseInputs) bool {
	// A local chart's digest is a comment among the values.
	isData := func(document string) bool { return document != "" && document[0] != '#' }
	hasDocument := slices.ContainsFunc(inputs.Settings.Strings("values"), isData)
	return hasDocument || inputs.SecretNames() != nil || inputs.Settings["set"] != nil
}

// conceal takes from a revision that was never checked what the helm provider is about to copy into state and the plan.
// It is the one write that a plan makes.
func conceal(ctx context.Context, client *api.Client, last helmstore.Revision, was Preparation) error {
	isOurs := last.Labels[ownerLabel] == markLabel(was.Mark) || isUnmarkedTerraforms(last)
	if !isOurs || !last.Succeeded() && last.Status() != helmstore.Failed && !isTerraforms(last) {
		return nil
	}
	content, err := contentOf(ctx, client, last)
	switch {
	case err != nil:
		return err
	case was.ExposedAfter > 0 && last.Number() > was.ExposedAfter && content.Get("config") != nil:
		return last.Store(ctx, client, content.Without("config").Without("info", "notes"))
	case content.String("info", "notes") == "":
		return nil
	}
	// A login that may only read must still be able to plan.
	err = last.Store(ctx, client, content.Without("info", "notes"))
	if apierrors.IsForbidden(err) {
		return nil
	}
	return err
}
