package synthtest

import (
	"encoding/json"
	"path"
	"regexp"
	"strings"

	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/internal/cdk"
	"github.com/fluxstack/fluxstack/internal/provider/wire"
	"github.com/fluxstack/fluxstack/internal/tfdoc"
)

// YAML returns all of the stack, as SnapshotTerraform shows it: Terraform's JSON as YAML, with Kubernetes objects and
// Helm values spelled out, and a list of the files beside it. It is the same in any folder.
func (s *Stack) YAML() string {
	s.t.Helper()
	view := tidyMap(s.tree)
	s.spellOutGroups(view)
	for name := range view.Map("resource", "fluxstack_before_release") {
		// They repeat the release's own arguments.
		delete(view.Map("resource", "fluxstack_before_release", name), "settings")
	}
	listing := map[string]any{}
	for name, content := range s.files {
		switch {
		case name == cdk.ConfigFile, name == tfdoc.SecretsCheckFile, strings.HasSuffix(name, tfdoc.ObjectsSuffix):
		case s.plan.document.Files[name].Secret:
			listing[name] = "secret"
		case isObjectList(name):
			listing[name] = parse(string(content))
		default:
			listing[name] = digest(content)
		}
	}
	return s.printTerraform(view, listing)
}

// isObjectList reports whether a file is one that a generated chart prints.
func isObjectList(name string) bool {
	matched, _ := path.Match(tf.FilesDir+"/charts/*/charts/objects/*.json", name)
	return matched
}

var slotExpression = regexp.MustCompile(`(?s)^\$\{ephemeralasnull\(jsonencode\((?:tostring\((.*)\)|(.*))\)\)\}$`)

// described returns the objects of a fluxstack_objects resource as its provider's file has them, with each slot
// showing its expression.
func (s *Stack) described(block kube.Map) (objects []kube.Map) {
	cluster := strings.TrimPrefix(block.String("provider"), tf.Native+".")
	var file wire.File
	s.check(json.Unmarshal(s.files[tf.FilesDir+"/"+cluster+tfdoc.ObjectsSuffix], &file))
	for _, o := range file.Groups[block.String("name")] {
		var expressions []string
		for _, slot := range block.Maps("inputs", "values", o.Key) {
			encoded, err := json.Marshal(slotExpression.ReplaceAllString(slot.String("json"), "$${$1$2}"))
			s.check(err)
			expressions = append(expressions, string(encoded))
		}
		o.Template = o.Fill(expressions)
		encoded, err := json.Marshal(o)
		s.check(err)
		var fields map[string]any
		s.check(utiljson.Unmarshal(encoded, &fields))
		objects = append(objects, fields)
	}
	return objects
}

// unreviewed is what a snapshot leaves out of each object, as it repeats the body or changes when a file is moved.
var unreviewed = []string{"key", "apiVersion", "position", "template", "slotMark", "slots", "formerRelease", "defines"}

// spellOutGroups shows each group's objects in its resource.
func (s *Stack) spellOutGroups(view kube.Map) {
	for name := range view.Map("resource", "fluxstack_objects") {
		block, objects := view.Map("resource", "fluxstack_objects", name), map[string]any{}
		for _, o := range s.described(block) {
			objects[o.String("key")] = map[string]any(o)
			o["body"] = o.Get("template", "body")
			if wait := o.Map("template", "wait"); len(wait) > 0 {
				o["wait"] = map[string]any(wait)
			}
			for _, field := range unreviewed {
				delete(o, field)
			}
		}
		block["objects"] = objects
		delete(block.Map("inputs"), "values")
	}
	for _, provider := range view.Maps("provider", tf.Native) {
		delete(provider, "objects_sha256")
	}
}
