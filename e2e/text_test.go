//go:build cluster

package e2e

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"golang.org/x/text/unicode/norm"
)

var fragments = []string{
	"$", "$$", "%", "%%", "{", "}", "${", "%{", "$${", "{{", "}}", "{{ .Values.x }}", "<no value>", "${TfToken[TOKEN.0]}",
	"#{TfToken[TOKEN.1]}",
	"-1.8881545897087626e+289", `\`, `\n`, `\u0041`, `"`, "'", "`", "\n", "\n---\n", "\r", "\t", " ", "#", ": ", "- ", "~",
	"&a", "*a", "no", "null", "1e3", "0x1F", "\x01", "\x1b", "é", "e\u0301", "你好", "🚀", "\U0001D15E", "\u2028", "\u00a0",
	"\ufeff", "$(HOME)", "a",
}

func arbitraryText(random *rand.Rand) string {
	var text strings.Builder
	for range random.IntN(7) {
		text.WriteString(fragments[random.IntN(len(fragments))])
	}
	return text.String()
}

func TestArbitraryTextPassesThroughTerraformUnchanged(t *testing.T) {
	t.Parallel()
	for _, engine := range engines {
		t.Run(engine, func(t *testing.T) {
			onEither(t, func(p *project) {
				random := rand.New(rand.NewPCG(2027, 1))
				written, want, free := map[string]string{}, map[string]string{}, map[string]string{}
				vars := ""
				for i := range 300 {
					key, text := fmt.Sprint("k", i), arbitraryText(random)
					if engine == "kubernetes" || i%10 == 0 {
						// Terraform normalizes what it handles as a string of its own.
						text = norm.NFC.String(text)
					}
					written[key], want[key], free["x"+text] = text, text, text
					if i%10 == 0 {
						p.setenv("TF_VAR_"+key, text)
						vars += fmt.Sprintf("%s: {variable: %[1]s, allowEmpty: true}, ", key)
						written[key], want[key] = "%${"+key+"}{", "%"+text+"{"
					}
				}
				encode := func(kind, field string, data map[string]string) string {
					apiVersion := map[bool]string{true: "example.com/v1", false: "v1"}[kind == "Kettle"]
					return string(must(json.Marshal(map[string]any{"apiVersion": apiVersion, "kind": kind,
						"metadata": map[string]string{"name": "text"}, field: data})))
				}
				p.kubectlApply(kettleDefinition)
				p.write("text.json", encode("ConfigMap", "data", written)+encode("Secret", "stringData",
					written)+encode("Kettle", "spec", free))
				p.synth("manifests:\n  text: {sources: [text.json], engine: %s, vars: {%s}, scopes: {Kettle.example.com: Namespaced}}",
					engine, vars)
				p.converge()

				data, values, spec := p.get("configmap text").Object["data"].(map[string]any), p.secretValues("text"),
					p.get("kettle text").Object["spec"].(map[string]any)
				for key, text := range want {
					if data[key] != text || values[key] != text {
						p.Errorf("%s: wrote %+q; the ConfigMap has %+q and the Secret %+q", key, text, data[key], values[key])
					}
				}
				for key, text := range free {
					if spec[key] != text {
						p.Errorf("the key %+q: wrote %+q, got %+q", key, text, spec[key])
					}
				}
			})
		})
	}
}
