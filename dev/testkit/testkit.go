// Package testkit holds what the unit tests share. It needs no Node.
package testkit

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

// Dir returns a temporary folder that holds files, by their paths.
func Dir(t testing.TB, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		Write(t, filepath.Join(dir, name), text)
	}
	return dir
}

// Write writes a file, making its folders.
func Write(t testing.TB, path, text string) {
	t.Helper()
	OK(t, os.MkdirAll(filepath.Dir(path), 0o755))
	OK(t, os.WriteFile(path, []byte(text), 0o644))
}

// Read returns a file's text.
func Read(t testing.TB, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	OK(t, err)
	return string(content)
}

// OK ends the test if there is an error.
func OK(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Equal fails the test unless two values are deeply equal.
func Equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %#v\nwant %#v", got, want)
	}
}

// Contains fails the test unless text holds every fragment.
func Contains(t testing.TB, text string, fragments ...string) {
	t.Helper()
	for _, fragment := range fragments {
		if !strings.Contains(text, fragment) {
			t.Errorf("%q is not in:\n%s", fragment, text)
		}
	}
}

// Refused fails the test unless there is an error that holds every fragment.
func Refused(t testing.TB, err error, fragments ...string) {
	t.Helper()
	if err == nil {
		t.Errorf("no error, want %q", fragments)
		return
	}
	Contains(t, err.Error(), fragments...)
}

// Random returns the same numbers on every run.
func Random() *rand.Rand { return rand.New(rand.NewPCG(2027, 1)) }

var awkward = []string{
	"$", "$", "%", "{", "{", "}", `\`, `"`, "'", "~", "${", "%{", "$${", "%%{", "{{", "${a}",
	`\u0041`, `\n`, "#", ": ", "---", " ", "a", "z", "0", "\n", "\r", "\t", "\x00", "\x01", "\x1b", "\x7f",
	"\u0085", "\u00a0", "\u2028", "\ufeff", "\uffff", "é", "e\u0301", "\u0338", "\u212b",
	"🚀", "\U0001d15e", "\U0001d165", "<no value>",
	"${TfToken[TOKEN.0]}", "#{TfToken[TOKEN.1]}", "&{TfToken[TOKEN.2]}", "{TfToken[",
}

// Awkward returns short text made of what Terraform, cdktf, Helm, YAML or JSON treats specially.
func Awkward(random *rand.Rand) string {
	var text strings.Builder
	for range random.IntN(8) {
		text.WriteString(awkward[random.IntN(len(awkward))])
	}
	return text.String()
}
