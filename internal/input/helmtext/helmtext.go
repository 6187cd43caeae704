// Package helmtext reads what Helm writes, for both synthesis and the provider.
package helmtext

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
)

var loginInURL = regexp.MustCompile(`://[^/\s]*@`)

// WithoutLogins is for Helm's errors, which quote URLs whole.
func WithoutLogins(text string) string { return loginInURL.ReplaceAllString(text, "://") }

// Objects uses Helm's own decoder, which is more lenient than yamldoc: users cannot mend a published chart.
func Objects(content []byte) ([]kube.Map, error) {
	var objects []kube.Map
	decoder := utilyaml.NewYAMLOrJSONDecoder(bytes.NewReader(content), 4096)
	for {
		var document runtime.RawExtension
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return objects, nil
		}
		if err != nil {
			return nil, err
		}
		if len(document.Raw) == 0 {
			continue
		}
		var object kube.Map
		if err := utiljson.Unmarshal(document.Raw, &object); err != nil {
			return nil, err
		}
		objects = append(objects, opened(object)...)
	}
}

// opened returns an object or, if it is a List, those that it holds at any depth.
func opened(object kube.Map) (objects []kube.Map) {
	if !strings.HasSuffix(object.String("kind"), "List") || object["items"] == nil {
		return []kube.Map{object}
	}
	for _, item := range object.Maps("items") {
		objects = append(objects, opened(item.AsItemOf(object))...)
	}
	return objects
}
