package chart

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	chartv2 "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/fluxstack/fluxstack/constructs/kit/jsondata"
	"github.com/fluxstack/fluxstack/constructs/problem"
)

// unsteady are the template functions whose results come from chance or the clock.
var unsteady = []string{
	"now", "ago", "randAlpha", "randAlphaNum", "randAscii", "randNumeric", "randBytes", "randInt", "uuidv4", "shuffle",
	"bcrypt", "htpasswd", "encryptAES", "genPrivateKey", "genCA", "genCAWithKey", "genSelfSignedCert",
	"genSelfSignedCertWithKey", "genSignedCert", "genSignedCertWithKey",
}

// chance holds what those functions gave in the first rendering. If it is empty, a second one would be the same.
type chance struct{ results map[string][][]reflect.Value }

// around wraps each of the functions. wrapper is told what the call in the same turn gave at first, if there was one.
func (c *chance) around(wrapper func(name string, first []reflect.Value, call func() []reflect.Value) []reflect.Value) functions {
	funcs := functions{}
	for _, name := range unsteady {
		original, earlier := reflect.ValueOf(sprigFunctions()[name]), c.results[name]
		funcs[name] = reflect.MakeFunc(original.Type(), func(args []reflect.Value) []reflect.Value {
			var first []reflect.Value
			if len(earlier) > 0 {
				first, earlier = earlier[0], earlier[1:]
			}
			return wrapper(name, first, func() []reflect.Value { return original.Call(args) })
		}).Interface()
	}
	addDates(funcs)
	return funcs
}

// addDates sends through funcs' own now the functions that read the clock when they are given no time, as they are by
// Helm 2's .Release.Time.
func addDates(funcs functions) {
	original := sprigFunctions()["dateInZone"].(func(string, any, string) string)
	inZone := func(layout string, date any, zone string) string {
		switch date.(type) {
		case time.Time, *time.Time, int, int32, int64:
		default:
			date = funcs["now"].(func() time.Time)()
		}
		return original(layout, date, zone)
	}
	funcs["dateInZone"], funcs["date_in_zone"] = inZone, inZone
	funcs["date"] = func(layout string, date any) string { return inZone(layout, date, "Local") }
	funcs["htmlDate"] = func(date any) string { return inZone(time.DateOnly, date, "Local") }
	funcs["htmlDateInZone"] = func(date any, zone string) string { return inZone(time.DateOnly, date, zone) }
}

func (c *chance) recording() functions {
	c.results = map[string][][]reflect.Value{}
	return c.around(func(name string, _ []reflect.Value, call func() []reflect.Value) []reflect.Value {
		results := call()
		c.results[name] = append(c.results[name], results)
		return results
	})
}

// repeating gives the same results again.
func (c *chance) repeating() functions {
	return c.around(func(_ string, first []reflect.Value, call func() []reflect.Value) []reflect.Value {
		if first != nil {
			return first
		}
		return call()
	})
}

// differing gives other results wherever there are any, so that a date or a single digit is found out too.
func (c *chance) differing() functions {
	const tries = 64
	funcs := c.around(func(_ string, first []reflect.Value, call func() []reflect.Value) []reflect.Value {
		results := call()
		for try := 0; try < tries && first != nil && reflect.DeepEqual(results[0].Interface(), first[0].Interface()); try++ {
			results = call()
		}
		return results
	})
	later := time.Now().AddDate(1, 1, 1).Add(time.Hour + time.Minute + time.Second)
	funcs["now"] = func() time.Time { return later }
	funcs["ago"] = func(any) string { return time.Until(later).String() }
	return funcs
}

// nameAnnotation carries the refusal of a name, which must itself stay as it is for a filter to match.
const nameAnnotation = "fluxstack/name"

// markChance renders again, and puts a refusal in each field of objects that comes out differently.
func (r *rendering) markChance(enabled *chartv2.Chart, objects []Object) error {
	if len(r.chance.results) == 0 {
		return nil
	}
	output, err := r.again(r.values, r.chance.differing())
	if err != nil {
		return err
	}
	others, err := r.parse(enabled, output)
	if err != nil {
		return err
	}
	differs := "differs each time that the chart is rendered, as the chart calls " +
		strings.Join(slices.Sorted(maps.Keys(r.chance.results)), ", ")
	if len(others) != len(objects) {
		return problem.InFile(problem.Position{File: r.folder}, "the number of objects %s; make the chart a release", differs)
	}
	inField := r.standIns.refusing(differs + ". " + waysOut)
	inName := r.standIns.refusing("the object's name " + differs + ". " + waysOutOfName)
	for i := range objects {
		o := &objects[i]
		if o.ID != others[i].ID {
			o.Body = o.Body.With(inName, "metadata", "annotations", nameAnnotation)
		} else {
			o.Body = replaceDifferences(map[string]any(o.Body), map[string]any(others[i].Body), inField).(map[string]any)
		}
	}
	return nil
}

const (
	waysOut = "Give the chart a value for it, or the name of a Secret that `generate` fills; " +
		"set or remove the field with a patch; leave the object out with filter.exclude; or make the chart a release"
	waysOutOfName = "Give the chart a value for it; leave the object out with filter.exclude; or make the chart a release"
)

// replaceDifferences returns data with mark in each place where the other differs.
func replaceDifferences(data, other any, mark string) any {
	if reflect.DeepEqual(data, other) {
		return data
	}
	switch v := data.(type) {
	case map[string]any:
		if others, isMap := other.(map[string]any); isMap {
			fields := map[string]any{}
			for key := range jsondata.Merge(v, others) {
				fields[key] = replaceDifferences(v[key], others[key], mark)
			}
			return fields
		}
	case []any:
		if others, _ := other.([]any); len(others) == len(v) {
			items := make([]any, len(v))
			for i := range v {
				items[i] = replaceDifferences(v[i], others[i], mark)
			}
			return items
		}
	}
	return mark
}
