package kube_test

import (
	"testing"

	"github.com/fluxstack/fluxstack/internal/testkit"
)

func TestChangesLeaveTheOriginalAlone(t *testing.T) {
	const text = "{status: {}, metadata: {name: a, uid: b}}"
	original := body(t, text)
	testkit.Equal(t, original.WithoutServerFields().With("c", "metadata", "labels", "k"), body(t, "metadata: {name: a, labels: {k: c}}"))
	testkit.Equal(t, original, body(t, text))
}
