package plan

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
)

// checkClashes refuses two constructs that write one resource or one file, of which only the later would be left.
func (a *assembler) checkClashes() {
	writers := map[string]*Unit{}
	for _, u := range a.stack.Units {
		var written []string
		for _, r := range u.Terraform.Resources {
			written = append(written, r.Address())
		}
		for _, name := range append(written, slices.Sorted(maps.Keys(u.Terraform.Files))...) {
			first := writers[name]
			if first == nil {
				writers[name] = u
				continue
			}
			if file, isFile := u.Terraform.Files[name]; !isFile || !bytes.Equal(file.Content, first.Terraform.Files[name].Content) {
				message := fmt.Sprintf("would overwrite %s, which %s makes; give one of them another name", name, first.Label)
				a.problems = append(a.problems, u.problem("", message))
				break
			}
		}
	}
}
