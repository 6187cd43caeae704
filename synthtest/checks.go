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
	texts := map[string]string{}
	for name := range s.files {
		texts[name] = strings.Join(s.readings(name), "\x00")
	}
	for i, value := range values {
		if value == "" {
			s.t.Errorf("value %d is empty, so its absence cannot be checked", i+1)
			continue
		}
		forms := spellings(value)
		for _, name := range slices.Sorted(maps.Keys(texts)) {
			if slices.ContainsFunc(forms, func(form string) bool { return strings.Contains(texts[name], form) }) {
				s.t.Errorf("stack %s holds value %d in %s", s.Name, i+1, name)
			}
		}
	}
}

// readings gives a file's text and, of JSON, each string with its escapes and its base64 undone.
func (s *Stack) readings(name string) []string {
	texts := []string{string(s.files[name])}
	var decoded any
	if name == cdk.ConfigFile {
		decoded = map[string]any(s.tree)
	} else if strings.HasSuffix(name, ".json") {
		decoded = parse(texts[0])
	}
	for _, template := range stringsIn(decoded) {
		// A template may in turn yield a document.
		for _, text := range stringsIn([]any{readData(template), readDocument(template)}) {
			texts = append(texts, text)
			if plain, err := base64.StdEncoding.DecodeString(text); err == nil {
				texts = append(texts, string(plain))
			}
		}
	}
	return texts
}

func stringsIn(data any) (texts []string) {
	jsondata.AnyString(data, func(text string) bool {
		texts = append(texts, text)
		return false
	})
	return texts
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
