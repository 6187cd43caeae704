package tfdoc_test

import (
	"testing"

	"github.com/hashicorp/go-version"

	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/tfdoc"
)

func TestEveryRegistryProviderHasAnUpperBound(t *testing.T) {
	for name, requirement := range tfdoc.Requirements {
		constraint, err := version.NewConstraint(requirement.Version)
		testkit.OK(t, err)
		if name != tf.Native && constraint.Check(version.Must(version.NewVersion("999.0.0"))) {
			t.Errorf("%s takes any later version: %s", name, requirement.Version)
		}
	}
}
