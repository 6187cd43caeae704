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

var (
	parsedMutex sync.Mutex
	// parsed is keyed by content, so it is never stale. Stacks share its documents, and must not change them.
	parsed = newCache[parseKey, func() ([]yamldoc.Document, error)]()
)

// Parse returns the documents of a file's content.
func Parse(name string, content []byte) ([]yamldoc.Document, error) {
	key := parseKey{name, sha256.Sum256(content)}
	parsedMutex.Lock()
	parse, found := parsed.get(key)
	if !found {
		parse = sync.OnceValues(func() ([]yamldoc.Document, error) {
			text, err := yamldoc.Text(name, content)
			if err != nil {
				return nil, err
			}
			return yamldoc.Parse(name, text, yamldoc.Options{Placeholders: true})
		})
		parsed.add(key, parse, len(content))
	}
	parsedMutex.Unlock()
	return parse()
}
