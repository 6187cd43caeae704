package synthtest

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
)

func (s *Stack) objectEntries() (entries []entry) {
	for _, o := range s.sortedObjects() {
		// One that has its own resource shows as that resource, or as a deploy key.
		if o.settings == nil || o.settings.Resource != nil {
			continue
		}
		entries = append(entries, entry{
			cluster: o.Cluster, rank: objectRank, title: o.String(),
			notes: s.objectSettings(o.settings), fields: fields(s.manifest(o)),
		})
	}
	return entries
}

func (s *Stack) manifest(o applied) kube.Map {
	// A prompt is a digest of whatever should make a controller act, which differs by engine.
	body := withoutEmptyMetadata(s.body(o).Without("metadata", "annotations", o.settings.Prompt))
	if o.GroupKind != kube.Secret {
		return body
	}
	keys := hide(body.Map("data"), body.Map("stringData"))
	body = body.Without("data").Without("stringData")
	fields(body).add("data", keys)
	if body["immutable"] == false {
		delete(body, "immutable")
	}
	return body
}

var variableReference = regexp.MustCompile(`\bvar\.[\w-]+`)

func (s *Stack) objectSettings(o *apply.Object) fields {
	settings := fields{}
	settings.add("keep", o.Keep)
	settings.add("teardown", optionsOf(o).Teardown && o.HoldsOthers() && !o.Keep)
	settings.add("adopt", o.Adopt)
	settings.add("replace", o.Replace)
	settings.add("ifMissing", o.IfMissing)
	settings.add("restartOnChange", o.RestartOnChange && o.RollsOut())
	settings.add("keysFrom", s.suppliedKeys(o))
	settings.addOff("wait", !o.SkipRollout || !o.RunsPods())
	settings.add("waitFor", s.waits(o.Wait))
	settings.addDuration("timeout", o.Timeout)
	settings.add("ignoreDrift", slices.DeleteFunc(slices.Clone(o.IgnoreDrift), func(field string) bool {
		return field == "metadata.annotations."+o.Prompt
	}))
	if o.MoreData != "" {
		source := s.text(o.MoreData.Text())
		settings["moreKeysFrom"] = cmp.Or(variableReference.FindString(source), hidden)
	}
	return settings
}

// suppliedKeys says where the provider gets a Secret's values, since another rotation or file changes them.
func (s *Stack) suppliedKeys(o *apply.Object) map[string]any {
	keys := map[string]any{}
	for _, field := range []string{"data", "stringData"} {
		for key, standIn := range o.Body.StringMap(field) {
			if source, isSupplied := o.Supplied[standIn]; isSupplied {
				keys[s.text(key)] = s.text(sourceText(source))
			}
		}
	}
	return keys
}

func sourceText(source apply.Source) string {
	text := source.Setting()
	switch {
	case source.Env != nil:
		text += " " + source.Env.Name
	case source.Encrypted != nil:
		text += " " + source.Encrypted.File
	case source.Generated != nil:
		text += fmt.Sprintf(" %d characters", source.Generated.Length)
		if source.Generated.Rotation != "" {
			text += ", rotation " + source.Generated.Rotation
		}
	}
	return text
}

// waits leaves out the comparisons of two fields, which only tell that a status is up to date.
func (s *Stack) waits(wait apply.Wait) string {
	var parts []string
	for _, condition := range wait.Conditions {
		parts = append(parts, condition.Type+"="+condition.Status)
	}
	for _, field := range wait.Fields {
		if field.SameAs == "" {
			parts = append(parts, field.Path+"="+field.Value)
		}
	}
	return s.text(strings.Join(parts, ", "))
}
