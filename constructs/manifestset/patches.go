package manifestset

import (
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/kit/manifest"
)

// Patch changes some objects.
type Patch struct {
	// Match picks the objects, as earlier patches have left them. An empty one picks all.
	Match Selector `json:"match"`
	// Patch is a map, for a strategic merge patch, or a list of operations, for a JSON patch. It may also be either
	// as YAML text.
	Patch any `json:"patch" source:"keep"`
}

func changesOf(config Config) *manifest.Changes {
	changes := &manifest.Changes{Images: config.Images}
	for _, p := range config.Patches {
		matches := func(o *kube.Object) bool { return p.Match.matches(o, config.Namespace) }
		changes.Patches = append(changes.Patches, manifest.Patch{Matches: matches, Patch: p.Patch})
	}
	return changes
}
