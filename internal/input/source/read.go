// Package source finds YAML in files, folders, globs, URLs and kustomizations, and parses each file once.
package source

import (
	"crypto/sha256"
	"sync"

	"github.com/fluxstack/fluxstack/internal/input/yamldoc"
)

type parseKey struct {
	name   string
	digest [sha256.Size]byte
}

// parsed is keyed by content, so it is never stale. Stacks share its documents, and must not change them.
var parsed sync.Map

// Parse returns the documents of a file's content.
func Parse(name string, content []byte) ([]yamldoc.Document, error) {
	parse, _ := parsed.LoadOrStore(parseKey{name, sha256.Sum256(content)}, sync.OnceValues(func() ([]yamldoc.Document, error) {
		text, err := yamldoc.Text(name, content)
		if err != nil {
			return nil, err
		}
		return yamldoc.Parse(name, text, yamldoc.Options{Placeholders: true})
	}))
	return parse.(func() ([]yamldoc.Document, error))()
}
