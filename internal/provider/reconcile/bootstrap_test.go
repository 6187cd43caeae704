package reconcile

import (
	"testing"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/dev/testkit"
)

func TestAnAdoptionMayChangeHowFluxSyncsButNotWhat(t *testing.T) {
	sops := map[string]any{"provider": "sops"}
	for name, c := range map[string]struct {
		live, declared kube.Map
		want           []string
	}{
		"another interval and login": {kube.Map{"interval": "1m", "secretRef": "a", "force": false}, kube.Map{"interval": "1h"}, nil},
		"the same path":              {kube.Map{"path": "clusters/prod/"}, kube.Map{"path": "./clusters/prod"}, nil},
		"a path not known yet":       {kube.Map{"path": "./a"}, kube.Map{"path": "./" + unknownText}, nil},
		"another key for SOPS":       {kube.Map{"decryption": sops}, kube.Map{"decryption": map[string]any{"secretRef": "ours"}}, nil},
		"no SOPS":                    {kube.Map{"decryption": sops}, kube.Map{}, []string{`spec.decryption is {"provider":"sops"}, and is not declared.`}},
		"pruning":                    {kube.Map{"prune": false}, kube.Map{"prune": true}, []string{"spec.prune is false, and is declared as true."}},
	} {
		t.Run(name, func(t *testing.T) { testkit.Equal(t, syncChanges(c.live, c.declared), c.want) })
	}
}
