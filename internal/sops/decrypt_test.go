package sops_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/fluxstack/fluxstack/dev/lab/sopstest"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/sops"
)

var ciphertext = regexp.MustCompile(`ENC\[[^]]*\]`)

// decrypted returns the plain text of a file's values, in the order of the file.
func decrypted(t *testing.T, text string) (plain []string) {
	t.Helper()
	values, err := sops.Decrypt(t.Context(), text)
	testkit.OK(t, err)
	for _, value := range ciphertext.FindAllString(text, -1) {
		if text, found := values[value]; found {
			plain = append(plain, text)
		}
	}
	return plain
}

func TestEachFormatIsDecrypted(t *testing.T) {
	key := sopstest.NewKey(t)
	key.Use()
	for _, c := range []struct {
		format, text string
		want         []string
	}{
		{"yaml", "# note\na: 'no'\nb: 12345678\nc: true\nd: 0.5\ne: |\n  two\n  lines\nf: !!binary /w==",
			[]string{"no", "12345678", "true", "0.5", "two\nlines\n", "\xff"}},
		{"yaml", "a: {b: one}\n---\n# nothing\n---\na: {b: two}", []string{"one", "two"}},
		{"json", `{"a": "<\u00e9>", "b": 12345678}`, []string{"<é>", "12345678"}},
		{"dotenv", "# note\nA=b=c #d\nB=\"two\\nlines\"", []string{"b=c #d", "\"two\nlines\""}},
	} {
		testkit.Equal(t, decrypted(t, key.Encrypt(c.format, c.text)), c.want)
	}
}

func TestAnyTextComesBackWhole(t *testing.T) {
	key, random := sopstest.NewKey(t), testkit.Random()
	key.Use()
	entries := map[string]string{}
	for i := range 200 {
		entries[fmt.Sprintf("k%03d", i)] = strings.TrimLeft(testkit.Awkward(random), "\t") + []string{"x", "\n", " "}[i%3]
	}
	var want []string
	var asYAML strings.Builder
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		want = append(want, entries[name])
		fmt.Fprintf(&asYAML, "%s: %+q\n", name, entries[name])
	}
	asJSON, err := json.Marshal(entries)
	testkit.OK(t, err)
	for format, text := range map[string]string{"json": string(asJSON), "yaml": asYAML.String()} {
		got := decrypted(t, key.Encrypt(format, text))
		testkit.Equal(t, len(got), len(want))
		for i := range got {
			if got[i] != want[i] {
				t.Errorf("%s: got %q, want %q", format, got[i], want[i])
			}
		}
	}
}

func TestWhatSOPSLosesIsNotTakenForTheValue(t *testing.T) {
	key := sopstest.NewKey(t)
	key.Use()
	testkit.Equal(t, decrypted(t, key.Encrypt("yaml", `{a: "\tone\ntwo", b: kept}`)), []string{"kept"})
}

func TestAFailureNamesItsCauseAndNothingOfTheValues(t *testing.T) {
	key := sopstest.NewKey(t)
	key.Use()
	text := key.Encrypt("yaml", "name: db\nstringData: {a: hunter2}", sopstest.OnlyValues)
	refused := func(text, cause string) {
		t.Helper()
		_, err := sops.Decrypt(t.Context(), text)
		testkit.Refused(t, err, cause)
		// For a wrong MAC, sops prints the hash of the plain text.
		testkit.Equal(t, regexp.MustCompile(`hunter2|[0-9A-F]{32}`).FindString(err.Error()), "")
	}
	refused(strings.Replace(text, "name: db", "name: edited", 1), "its MAC does not match")
	refused(strings.Replace(text, "type:str", "type:int", 1), "one of its values is damaged")
	refused("a: b", "sops metadata not found")
	t.Setenv("SOPS_AGE_KEY", sopstest.NewKey(t).Private)
	refused(text, "sops has no key for it")
	t.Setenv("PATH", t.TempDir())
	refused(text, "the program sops is not on PATH")
}
