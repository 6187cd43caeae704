package helmstore

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/internal/provider/api"
)

// Content is what a revision stores: its manifest, its values (under config), and its notes (under info).
type Content struct{ kube.Map }

// Decode reads a revision's Secret.
func Decode(stored *api.Object) (Content, error) {
	// Helm writes gzipped JSON in base64, and a Secret encodes that again.
	encoded := strings.NewReader(kube.Map(stored.Object).String("data", "release"))
	unzipped, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, base64.NewDecoder(base64.StdEncoding, encoded)))
	var content Content
	if err == nil {
		decoder := json.NewDecoder(unzipped)
		// What is written back must keep its numbers as they are.
		decoder.UseNumber()
		err = decoder.Decode(&content.Map)
	}
	if err != nil {
		return content, fmt.Errorf("cannot read Helm's Secret %s/%s: %w", stored.GetNamespace(), stored.GetName(), err)
	}
	return content, nil
}

func (c Content) encode() string {
	var zipped bytes.Buffer
	writer := gzip.NewWriter(&zipped)
	// It was decoded from JSON, and is written to memory.
	_ = json.NewEncoder(writer).Encode(c.Map)
	_ = writer.Close()
	return base64.StdEncoding.EncodeToString([]byte(base64.StdEncoding.EncodeToString(zipped.Bytes())))
}

// Content is empty for a revision that Helm has pruned since it was listed.
func (r Revision) Content(ctx context.Context, client *api.Client) (Content, error) {
	stored, err := client.Get(ctx, r.ref())
	if err != nil || stored == nil {
		return Content{}, err
	}
	return Decode(stored)
}

// Store replaces the revision's content.
func (r Revision) Store(ctx context.Context, client *api.Client, content kube.Map) error {
	patch := kube.Map{}.With(Content{content}.encode(), "data", "release")
	patch = patch.With(content.String("info", "status"), "metadata", "labels", "status")
	return client.Merge(ctx, r.ref(), api.FieldManager, patch)
}
