package helmstore

import (
	"testing"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/provider/api"
)

const manifest = `---
# Source: app/templates/empty.yaml
---
# Source: app/templates/script.yaml
kind: ConfigMap
metadata: {name: script}
data:
  run: |
    echo
    ---
---
kind: List
items:
- {kind: ConfigMap, metadata: {name: first}}
- {kind: ConfigMap, metadata: {name: second}}
`

func TestStrikingAnObjectLeavesTheOthersAsTheyAre(t *testing.T) {
	content := Content{kube.Map{"manifest": manifest, "version": 3}}
	before, err := content.Objects()
	testkit.OK(t, err)
	testkit.Equal(t, before[0].String("data", "run"), "echo\n---\n")

	edited, changed, err := content.Edited(func(object kube.Map) kube.Map {
		if object.String("metadata", "name") == "first" {
			return nil
		}
		return object
	})
	testkit.OK(t, err)
	testkit.Equal(t, changed, true)
	stored, err := Decode(&api.Object{Object: kube.Map{}.With(Content{edited}.encode(), "data", "release")})
	testkit.OK(t, err)
	after, err := stored.Objects()
	testkit.OK(t, err)
	testkit.Equal(t, after, []kube.Map{before[0], before[2]})
}
