package delivery

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/fluxstack/fluxstack/dev/testkit"
)

// lockedProviders lists the entries of a lock file as Terraform's parser sees them.
func lockedProviders(t *testing.T, lock []byte) (ours int, others []string) {
	file, faults := hclsyntax.ParseConfig(lock, lockName, hcl.InitialPos)
	if faults.HasErrors() {
		t.Fatalf("%v in:\n%s", faults, lock)
	}
	for _, block := range file.Body.(*hclsyntax.Body).Blocks {
		if address := strings.Join(block.Labels, " "); strings.Contains(address, ourAddress("")) {
			ours++
		} else {
			others = append(others, address)
		}
	}
	return ours, others
}

func FuzzLockFile(f *testing.F) {
	f.Add("# A note\n" + entry("registry.terraform.io/hashicorp/tls", "4.3.0") + entry(ourAddress(tofuRegistry), "0.1.7"))
	f.Add(entry(ourAddress(terraformRegistry), "0.1.8") + cdktfNote(requiring()))
	f.Add("<<<<<<< HEAD\n")
	stack := requiring()
	stack.Dir = f.TempDir()
	f.Fuzz(func(t *testing.T, text string) {
		update := func(text string) ([]byte, error) {
			testkit.Write(t, filepath.Join(stack.Dir, lockName), text)
			return updatedLock(stack, "0.1.8", nil)
		}
		updated, err := update(text)
		if err != nil {
			testkit.Refused(t, err, lockName)
			return
		}
		_, want := lockedProviders(t, withoutCdktfNote([]byte(text)))
		ours, others := lockedProviders(t, updated)
		testkit.Equal(t, others, want)
		testkit.Equal(t, ours > 0, true)
		again, err := update(string(updated))
		testkit.OK(t, err)
		oursAgain, others := lockedProviders(t, again)
		testkit.Equal(t, []any{oursAgain, others}, []any{ours, want})
	})
}

func FuzzCLIConfig(f *testing.F) {
	f.Add(installation(`filesystem_mirror { path = "terraform.d/plugins" }`, `direct { exclude = ["*/*"] }`))
	f.Add(installation(`dev_overrides { "acme/thing" = "/bin" }`, `network_mirror { include = ["a/b/c"] }`))
	f.Add(`{"provider_installation": {"direct": {"exclude": ["acme/*"]}}}`)
	path := filepath.Join(f.TempDir(), ".terraformrc")
	f.Fuzz(func(t *testing.T, text string) {
		advice := func(text string) string {
			testkit.Write(t, path, text)
			if methods, hasBlock := readMethods(path); hasBlock {
				return missingLines(methods, terraformRegistry)
			}
			return ""
		}
		want := advice(text)
		testkit.Equal(t, advice("\n\n"+text), want)
		// Only a block draws advice. An escape or a Unicode case fold could spell its name.
		plain := !strings.ContainsAny(text, "\\ſ")
		if plain && !strings.Contains(strings.ToLower(text), "provider_installation") {
			testkit.Equal(t, want, "")
		}
	})
}
