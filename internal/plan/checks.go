package plan

import (
	"bytes"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/constructs/problem"
)

// wellFormed refuses what a construct may declare by mistake, and nothing later could make sense of.
func (a *assembler) wellFormed() bool {
	earlier := len(a.problems)
	refuse := func(u *Unit, format string, args ...any) {
		a.problems = append(a.problems, u.locate(problem.Problem{Position: u.place(), Message: fmt.Sprintf(format, args...)}))
	}
	for _, u := range a.stack.Units {
		if u.Cluster == nil && (len(u.Objects) > 0 || u.Release != nil) {
			refuse(u, "declares an object or a release, but is in no cluster")
		}
		if u.Release != nil && !u.installs() {
			refuse(u, "declares a release whose Resource is not one of its own helm_release resources")
		}
		for _, o := range u.Objects {
			if o.Resource != nil && a.stepOf[o.Resource] == nil {
				refuse(u, "%s is written by %s, which is not in this stack", o.ID, o.Resource.Address())
			}
		}
		for _, r := range u.Terraform.Resources {
			if slices.ContainsFunc(r.After, func(first *tf.Resource) bool { return a.stepOf[first] == nil }) {
				refuse(u, "%s comes after a resource that is not in this stack", r.Address())
			}
		}
		for _, address := range u.TakesOver {
			if !strings.Contains(address, ".") {
				refuse(u, "takes over %q, which is not an address such as helm_release.shop", address)
			}
		}
	}
	return len(a.problems) == earlier
}

// checkShared refuses a variable or a provider that a unit declares otherwise than an earlier one.
func (a *assembler) checkShared(u *Unit) {
	for _, name := range slices.Sorted(maps.Keys(u.Terraform.Variables)) {
		ours := u.Terraform.Variables[name]
		if earlier, declared := a.document.Variables[name]; declared && earlier.Type != ours.Type {
			a.refuse(u, "", "uses the variable %s as a %s, and another construct as a %s", name, ours.Type, earlier.Type)
		}
	}
	for _, ours := range u.Terraform.Providers {
		differs := func(p tf.Provider) bool {
			return p.Reference() == ours.Reference() && !reflect.DeepEqual(p.Config, ours.Config)
		}
		if slices.ContainsFunc(a.document.Providers, differs) {
			a.refuse(u, "", "configures the provider %s differently from another construct; give both the same token",
				ours.Reference())
		}
	}
}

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
			file, isFile := u.Terraform.Files[name]
			if !isFile || !bytes.Equal(file.Content, first.Terraform.Files[name].Content) {
				a.refuse(u, "", "would overwrite %s, which %s makes; give one of them another name", name, first.Label)
				break
			}
		}
	}
}
