package kube_test

import (
	"fmt"
	"testing"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/dev/testkit"
)

func TestCopiesOfASecretInItsAnnotationsAreDropped(t *testing.T) {
	for _, key := range []string{
		"kubectl.kubernetes.io/last-applied-configuration", "kapp.k14s.io/original",
		"objectset.rio.cattle.io/applied", "banzaicloud.com/last-applied",
	} {
		secret := body(t, "{apiVersion: v1, kind: Secret, metadata: {annotations: {own: a, "+key+": hunter2}}}")
		testkit.Equal(t, secret.WithoutServerFields().StringMap("metadata", "annotations"), map[string]string{"own": "a"})
	}
}

func TestAnIdentityThatCouldChangeOrCollideIsRefused(t *testing.T) {
	for name, want := range map[string]string{expr.Ref("var.name"): "must be known at synthesis", "a/b": "does not allow"} {
		pod := kube.Map{"apiVersion": "v1", "kind": "Pod"}.With(name, "metadata", "name")
		testkit.Contains(t, fmt.Sprint(kube.CheckIdentity(pod)), want)
	}
	testkit.Refused(t, kube.CheckName(expr.Ref("var.name")), "must be known at synthesis")
}
