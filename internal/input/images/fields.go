package images

import (
	"slices"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
)

var (
	containerLists = []string{"containers", "initContainers", "ephemeralContainers"}
	// freeText are the maps whose keys a user chooses.
	freeText    = []string{"labels", "annotations", "matchLabels", "nodeSelector", "selector"}
	podTemplate = kube.GroupKind{Kind: "PodTemplate"}
)

// Rewrite returns an object's body with its images replaced. It copies only what leads to a change.
func (t *Table) Rewrite(o *kube.Object) kube.Map {
	if len(t.entries) == 0 || o.Builtin() && !o.RunsPods() && o.GroupKind != podTemplate {
		return o.Body
	}
	body, _ := t.rewrite(map[string]any(o.Body), "", "")
	return body.(map[string]any)
}

// rewrite is given data with its key and the key above that. An item of a list has the keys of the list.
func (t *Table) rewrite(data any, parent, key string) (result any, changed bool) {
	switch v := data.(type) {
	case string:
		if image, isImage := imageAt(parent, key, v); isImage {
			image = t.replace(image)
			return image.name + image.version, image.name+image.version != v
		}
	case []any:
		items := slices.Clone(v)
		for i := range items {
			item, itemChanged := t.rewrite(items[i], parent, key)
			items[i], changed = item, changed || itemChanged
		}
		if changed {
			return items, true
		}
	case map[string]any:
		if slices.Contains(freeText, key) {
			break
		}
		fields := kube.Map(v)
		for name, value := range v {
			if value, valueChanged := t.rewrite(value, key, name); valueChanged {
				fields, changed = fields.With(value, name), true
			}
		}
		return map[string]any(fields), changed
	}
	return data, false
}

// imageAt trusts a container's image, and an image volume's. Elsewhere a bare word such as ubuntu may well be a
// machine's image, so it takes a registry, a tag or a digest to tell.
func imageAt(parent, key, text string) (image reference, isImage bool) {
	certain := key == "image" && slices.Contains(containerLists, parent) || parent == "image" && key == "reference"
	if !certain && key != "image" && key != "imageName" && !strings.HasSuffix(key, "Image") {
		return image, false
	}
	image, valid := parse(text)
	return image, valid && image.name != "" && (certain || image.version != "" || image.namesRegistry())
}
