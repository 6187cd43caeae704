package synthtest

import (
	"encoding/json"
	"regexp"
	"strings"

	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/internal/provider/wire"
	"github.com/fluxstack/fluxstack/internal/tfdoc"
)

var slotExpression = regexp.MustCompile(`(?s)^\$\{ephemeralasnull\(jsonencode\((?:tostring\((.*)\)|(.*))\)\)\}$`)

// described returns the objects of a fluxstack_objects resource as its provider's file has them, with each slot
// showing its expression.
func (s *Stack) described(block kube.Map) (objects []kube.Map) {
	cluster := strings.TrimPrefix(block.String("provider"), tf.Native+".")
	var file wire.File
	s.check(json.Unmarshal(s.files[tf.FilesDir+"/"+cluster+tfdoc.ObjectsSuffix].Content, &file))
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
