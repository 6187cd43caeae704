package manifest

import (
	"maps"
	"slices"
	"strconv"

	"github.com/fluxstack/fluxstack/constructs/kit"
	"github.com/fluxstack/fluxstack/internal/input/images"
)

// Changes are patches and images for objects. Give them to Read, which puts the variables in, and then call Apply.
// Their problems are recorded under the fields patches and images.
type Changes struct {
	// Patches are applied in order. Each must match an object.
	Patches []Patch
	// Images replace the longest matching prefix of each image's name. Each must match an image.
	Images map[string]string

	parsed []parsedPatch
	table  images.Table
}

func (c *Changes) read(b *kit.Builder, vars variables) {
	if c == nil {
		return
	}
	for i, p := range c.Patches {
		c.parsed = append(c.parsed, p.parse(b, "patches."+strconv.Itoa(i), vars))
	}
	for _, key := range slices.Sorted(maps.Keys(c.Images)) {
		field := "images." + key
		b.Problems.Add(field, c.table.Add(field, vars.inText(key), vars.inText(c.Images[key])))
	}
}

// Apply patches the objects and then replaces their images. It returns those that no patch has deleted.
func (c *Changes) Apply(b *kit.Builder, found []*Object) []*Object {
	for _, p := range c.parsed {
		found = p.apply(b, found)
	}
	for _, o := range found {
		o.Body = c.table.Rewrite(&o.Object)
	}
	// After a fault, the image that an entry is meant for may be missing.
	if b.Problems == nil {
		b.Problems = c.table.Check()
	}
	return found
}
