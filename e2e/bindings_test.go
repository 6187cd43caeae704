//go:build cluster && bindings

package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/fluxstack/fluxstack/dev/bench/bindings"
	"github.com/fluxstack/fluxstack/dev/bench/usermodule"
	"github.com/fluxstack/fluxstack/dev/lab/labtest"
)

func TestOurConstructsShareTheProvidersOfTypedBindings(t *testing.T) {
	labtest.Require(t, "cdktf")
	generate := sync.OnceValues(func() (usermodule.Local, error) { return bindings.Get(t.Context()) })
	onBoth(t, func(p *project) {
		module, err := generate()
		p.ok(err)
		p.synthModule("bindings", []usermodule.Local{module})

		var document struct{ Provider map[string][]any }
		p.ok(json.Unmarshal(must(os.ReadFile(filepath.Join(p.stackDir("dev"), "cdk.tf.json"))), &document))
		for _, name := range []string{"kubernetes", "helm", "fluxstack"} {
			if blocks := document.Provider[name]; len(blocks) != 1 {
				p.Errorf("want one %s provider, got %v", name, blocks)
			}
		}
		p.converge()

		seed := p.field("namespace apps", "metadata", "uid")
		p.expectValues("apps/login", map[string]string{"password": seed})
		p.expectField("configmap apps/ours", seed, "data", "seed")
		p.expectField("configmap apps/typed", "4.5.6", "data", "seed")
		p.expectWrittenInOrder("namespace apps", "secret apps/login", "configmap apps/settings", "configmap apps/ours",
			"configmap apps/typed")
	})
}
