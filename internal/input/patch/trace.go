package patch

import (
	"reflect"
	"slices"
	"strconv"

	"github.com/fluxstack/fluxstack/constructs/kit/jsondata"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
)

// Earlier returns where a path of a patched object was before the patch, unless the patch changed what is there.
// A field that is missing both before and after is unchanged, if what should hold it was there.
func Earlier(before, after kube.Map, path []string) (earlier []string, unchanged bool) {
	earlier = counterpart(map[string]any(after), map[string]any(before), path)
	now, isThere := jsondata.At(map[string]any(after), path...)
	if len(earlier) < len(path) {
		return earlier, !isThere && len(earlier) == len(path)-1
	}
	then, _ := jsondata.At(map[string]any(before), earlier...)
	return earlier, isThere && reflect.DeepEqual(then, now)
}

// counterpart follows a path of data through another version of it, as far as that goes.
func counterpart(data, other any, path []string) (found []string) {
	for _, step := range path {
		otherStep, exists := counterstep(data, other, step)
		if !exists {
			break
		}
		found = append(found, otherStep)
		data, _ = jsondata.Child(data, step)
		other, _ = jsondata.Child(other, otherStep)
	}
	return found
}

// itemKeys tell apart the items of Kubernetes' lists. Mounts and ports have names too, but are not merged by them.
var itemKeys = []string{"mountPath", "containerPort", "port", "name"}

// counterstep knows an item of a list by what it holds, since a patch shifts the indexes.
func counterstep(data, other any, step string) (otherStep string, exists bool) {
	_, exists = jsondata.Child(other, step)
	items, isList := data.([]any)
	otherItems, _ := other.([]any)
	if !isList {
		return step, exists
	}
	item, _ := jsondata.Child(items, step)
	if i := slices.IndexFunc(otherItems, func(o any) bool { return reflect.DeepEqual(o, item) }); i >= 0 {
		return strconv.Itoa(i), true
	}
	for _, key := range itemKeys {
		if id, hasKey := jsondata.Child(item, key); hasKey {
			i := slices.IndexFunc(otherItems, func(o any) bool {
				otherID, _ := jsondata.Child(o, key)
				return reflect.DeepEqual(otherID, id)
			})
			return strconv.Itoa(i), i >= 0
		}
	}
	return step, exists && len(items) == len(otherItems)
}
