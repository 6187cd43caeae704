package yamldoc

import (
	"slices"
	"strings"
)

// Sealed holds documents that SOPS encrypted together, as they were written: their MAC covers them all.
type Sealed struct{ File, Text string }

// seal gives each encrypted document its Sealed. A file that was joined from others has several. It drops the
// documents that were empty before SOPS added its key, as after a last ---.
func seal(name string, documents []Document) []Document {
	together := map[string][]*Document{}
	for i := range documents {
		body, _ := documents[i].Data.(map[string]any)
		metadata, _ := body["sops"].(map[string]any)
		if mac, isSealed := metadata["mac"].(string); isSealed {
			together[mac] = append(together[mac], &documents[i])
		}
	}
	for _, group := range together {
		texts := make([]string, len(group))
		for i, document := range group {
			texts[i] = document.source.text
		}
		sealed := []Sealed{{File: name, Text: strings.Join(texts, "\n---\n")}}
		for _, document := range group {
			document.Sealed = sealed
		}
	}
	return slices.DeleteFunc(documents, func(document Document) bool {
		return len(documents) > 1 && document.Sealed != nil && len(document.Data.(map[string]any)) == 1
	})
}
