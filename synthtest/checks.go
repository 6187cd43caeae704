package synthtest

import (
	"cmp"
	"encoding/base64"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/kit/jsondata"
	"github.com/fluxstack/fluxstack/internal/cdk"
)

// AssertAbsent fails the test if a value is in any file of the stack: as it is, escaped, or in base64.
// The failure names the value by its position, so as not to print it.
func (s *Stack) AssertAbsent(values ...string) {
	s.t.Helper()
	texts := map[string][]string{}
	for name, file := range s.files {
		texts[name] = []string{string(file.Content)}
		var decoded any
		if name == cdk.ConfigFile {
			decoded = s.tree
		} else if strings.HasSuffix(name, ".json") {
			decoded = parse(string(file.Content))
		}
		jsondata.AnyString(decoded, func(text string) bool {
			// Each string is a template, which may in turn yield a document.
			jsondata.AnyString([]any{readData(text), readDocument(text)}, func(inner string) bool {
				texts[name] = append(texts[name], inner)
				if plain, err := base64.StdEncoding.DecodeString(inner); err == nil {
					texts[name] = append(texts[name], string(plain))
				}
				return false
			})
			return false
		})
	}
	for i, value := range values {
		if value == "" {
			s.t.Errorf("value %d is empty, so its absence cannot be checked", i+1)
			continue
		}
		forms := spellings(value)
		for _, name := range slices.Sorted(maps.Keys(texts)) {
			all := strings.Join(texts[name], "\x00")
			if slices.ContainsFunc(forms, func(form string) bool { return strings.Contains(all, form) }) {
				s.t.Errorf("stack %s holds value %d in %s", s.Name, i+1, name)
			}
		}
	}
}

// spellings gives a value, its base64, and what its base64 has in common wherever it starts in longer text.
func spellings(value string) []string {
	const shortestTelling = 8
	forms := []string{value, base64.StdEncoding.EncodeToString([]byte(value))}
	for skip := range min(3, len(value)) {
		whole := value[skip:]
		if core := base64.StdEncoding.EncodeToString([]byte(whole[:len(whole)/3*3])); len(core) >= shortestTelling {
			forms = append(forms, core)
		}
	}
	return forms
}

// Validate runs terraform init and validate, which fetches the providers unless you have a mirror.
// TERRAFORM_BINARY_NAME selects OpenTofu. The test is skipped if the program is not installed.
func (s *Stack) Validate() {
	s.t.Helper()
	program, err := exec.LookPath(cmp.Or(os.Getenv("TERRAFORM_BINARY_NAME"), "terraform"))
	if err != nil {
		s.t.Skipf("cannot validate: %v", err)
	}
	dir := s.t.TempDir()
	s.Write(dir)
	for _, args := range [][]string{{"init", "-backend=false", "-input=false", "-no-color"}, {"validate", "-no-color"}} {
		command := exec.CommandContext(s.t.Context(), program, args...)
		command.Dir = dir
		if output, err := command.CombinedOutput(); err != nil {
			s.t.Errorf("stack %s fails %s: %v\n%s", s.Name, args[0], err, output)
			return
		}
	}
}
