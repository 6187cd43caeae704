package synthtest

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/internal/files"
)

// printTerraform returns Terraform JSON and a list of files as YAML. It changes view, which comes from tidyMap.
func (s *Stack) printTerraform(view kube.Map, listing map[string]any) string {
	s.t.Helper()
	spellOutDocuments(view)
	for i, block := range view.Maps("removed") {
		if block.Get("lifecycle", "destroy") == false {
			view["removed"].([]any)[i] = "forget " + block.String("from")
		}
	}
	s.relativeState(view.Map("terraform", "backend", "local"))
	for name := range view.Map("data", "terraform_remote_state") {
		if other := view.Map("data", "terraform_remote_state", name); other["backend"] == "local" {
			s.relativeState(other.Map("config"))
		}
	}
	if len(listing) > 0 {
		view["~files"] = listing
	}
	var text strings.Builder
	for _, key := range slices.Sorted(maps.Keys(view)) {
		if key != "resource" {
			s.print(&text, "", map[string]any{key: view[key]})
			continue
		}
		// The encoder keeps every event until its document ends, so each block is a document of its own.
		text.WriteString("resource:\n")
		for _, resourceType := range slices.Sorted(maps.Keys(view.Map(key))) {
			text.WriteString("  " + resourceType + ":\n")
			blocks := view.Map(key, resourceType)
			for _, name := range slices.Sorted(maps.Keys(blocks)) {
				s.print(&text, "    ", map[string]any{name: blocks[name]})
			}
		}
	}
	return text.String()
}

func spellOutDocuments(view kube.Map) {
	manifests, releases := view.Map("resource", "kubectl_manifest"), view.Map("resource", "helm_release")
	for name := range manifests {
		if body := manifests.String(name, "yaml_body"); body != "" {
			manifests.Map(name)["yaml_body"] = readDocument(body)
		}
	}
	for name := range releases {
		values, _ := releases.Get(name, "values").([]any)
		for i, document := range values {
			values[i] = readDocument(fmt.Sprint(document))
		}
	}
}

// relativeState rewrites the absolute path that cdktf's default backend takes from the working directory.
func (s *Stack) relativeState(settings kube.Map) {
	s.t.Helper()
	if state := settings.String("path"); filepath.IsAbs(state) {
		way, err := files.Relative(s.dir, state)
		s.check(err)
		settings["path"] = way
	}
}

// print writes a value as YAML, with a prefix on each line.
func (s *Stack) print(text *strings.Builder, prefix string, value any) {
	s.t.Helper()
	var entry strings.Builder
	encoder := yaml.NewEncoder(&entry)
	encoder.SetIndent(2)
	s.check(encoder.Encode(value))
	for line := range strings.Lines(entry.String()) {
		if line != "\n" {
			text.WriteString(prefix)
		}
		text.WriteString(line)
	}
}

func digest(content []byte) string { return fmt.Sprintf("sha256:%.8x", sha256.Sum256(content)) }

func tidyMap(tree map[string]any) kube.Map { return tidy(tree).(map[string]any) }

// tidy copies Terraform JSON without cdktf's comments, and with numbers that YAML prints as numbers.
func tidy(data any) any {
	switch v := data.(type) {
	case json.Number:
		return parse(v.String())
	case []any:
		items := make([]any, len(v))
		for i, item := range v {
			items[i] = tidy(item)
		}
		return items
	case map[string]any:
		fields := make(map[string]any, len(v))
		for key, value := range v {
			if key != "//" {
				fields[key] = tidy(value)
			}
		}
		return fields
	}
	return data
}
