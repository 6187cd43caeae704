package secretvalue

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/kit"
	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/internal/input/yamldoc"
	"github.com/fluxstack/fluxstack/internal/sops"
)

// Entry is one key of a file that SOPS encrypted.
type Entry struct {
	Key string
	// Encrypted is nil for a value that SOPS left as it was, such as an empty one. That value is Text.
	Encrypted *apply.Encrypted
	Text      string
}

// maxFileBytes leaves room for what encryption adds to the values of a full Secret.
const maxFileBytes = 4 * kube.MaxDataBytes

// SOPSFile lists the entries of an encrypted YAML, JSON or dotenv file. It decrypts nothing.
func SOPSFile(b *kit.Builder, name string) ([]Entry, error) {
	text, err := b.ReadText(name)
	if err != nil {
		return nil, err
	}
	f := &sopsFile{name: name, text: text}
	whole := problem.Position{File: name}
	switch format := sops.FormatOf(text); {
	case len(text) > maxFileBytes:
		f.problems.At(whole, "is larger than %d MiB; a Secret takes at most 1 MiB", maxFileBytes>>20)
	case !yamldoc.IsSOPS([]byte(text)):
		f.problems.At(whole, "is not encrypted with SOPS; encrypt it with sops --encrypt --in-place")
	case format == sops.INI:
		f.problems.At(whole, "is an INI file; use YAML, JSON or dotenv")
	case format == sops.Dotenv:
		for _, a := range sops.Assignments(text) {
			f.add(a.Key, expr.Literal(a.Value), func() problem.Position { return problem.Position{File: name, Line: a.Line} })
		}
	default:
		f.addDocument()
	}
	if f.entries == nil && f.problems == nil {
		f.problems.At(whole, "sets no keys")
	}
	return f.entries, f.problems.Err()
}

type sopsFile struct {
	name, text string
	entries    []Entry
	problems   problem.List
}

func (f *sopsFile) addDocument() {
	documents, err := yamldoc.Parse(f.name, f.text, yamldoc.Options{})
	f.problems.Add("", err)
	if err != nil || len(documents) == 0 {
		return
	}
	document := documents[0]
	fields, _ := document.Data.(map[string]any)
	switch {
	case fields["apiVersion"] != nil && fields["metadata"] != nil:
		f.problems.At(document.Position, "is a Kubernetes object; list the file in the sources of a manifest set")
	case len(documents) > 1:
		f.problems.At(documents[1].Position, "a second document starts here; this file takes one")
	case document.Sealed == nil:
		f.problems.At(document.Position, "lacks the key sops, without which it cannot be decrypted")
	default:
		for _, key := range slices.Sorted(maps.Keys(kube.Map(fields).Without("sops"))) {
			f.add(key, fields[key], func() problem.Position { return document.Locator()(key) })
		}
	}
}

func (f *sopsFile) add(key string, data any, locate func() problem.Position) {
	if err := kube.CheckDataKey(key); err != nil {
		f.problems.At(locate(), "%v", err)
		return
	}
	switch data.(type) {
	case nil:
		f.problems.At(locate(), `%s has no value; for an empty one, write ""`, key)
		return
	case map[string]any, []any:
		f.problems.At(locate(), "%s holds a map or a list, and a Secret's keys cannot nest; make it text", key)
		return
	}
	text := fmt.Sprint(data)
	switch valueType := sops.TypeOf(text); {
	case valueType == "" && strings.Contains(text, "ENC["):
		f.problems.At(locate(), "the encrypted value of %s is damaged, or has spaces around it", key)
	case valueType == "":
		f.entries = append(f.entries, Entry{Key: key, Text: text})
	case valueType == "time":
		f.problems.At(locate(), "%s is a date, which SOPS rewrites; open the file with sops, and quote it", key)
	default:
		value := &apply.Encrypted{File: f.name, Text: f.text, Ciphertext: text}
		f.entries = append(f.entries, Entry{Key: key, Encrypted: value})
	}
}
