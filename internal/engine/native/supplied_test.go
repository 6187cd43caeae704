package native

import (
	"encoding/json"
	"testing"

	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/engine"
	"github.com/fluxstack/fluxstack/internal/provider/wire"
)

func TestARotationThatOnlyTerraformKnowsIsNotedAsText(t *testing.T) {
	for _, rotation := range []string{expr.Ref("var.round"), expr.Value("var.round")} {
		supplied := apply.Supplied{}
		standIn := supplied.Add(apply.Source{Generated: &apply.Generated{Length: 8, Rotation: rotation}})
		secret := &engine.Object{Object: apply.Secret(kube.Secret.Named("apps", "db"), map[string]any{"password": standIn})}
		secret.Supplied, secret.Options = supplied, &apply.Options{}
		var spec wire.Spec
		testkit.OK(t, json.Unmarshal(describe(secret).Fill([]string{`"7"`}), &spec))
		testkit.Equal(t, spec.Body.String("metadata", "annotations", wire.RotationsAnnotation), `{"password":"7"}`)
	}
}
