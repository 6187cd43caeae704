package source

import (
	"sigs.k8s.io/kustomize/api/hasher"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
)

// GeneratedSuffix returns the dash and hash with which kustomize ends the name of a ConfigMap of this content.
func GeneratedSuffix(configMap kube.Map) (string, error) {
	node := kyaml.NewMapRNode(nil)
	node.SetKind(kube.ConfigMap.Kind)
	for _, field := range []string{"data", "binaryData"} {
		if configMap.Map(field) == nil {
			continue
		}
		values := kyaml.NewMapRNode(nil)
		for key, text := range configMap.StringMap(field) {
			values.YNode().Content = append(values.Content(), quoted(key), quoted(text))
		}
		if err := node.PipeE(kyaml.SetField(field, values)); err != nil {
			return "", err
		}
	}
	hash, err := new(hasher.Hasher).Hash(node)
	return "-" + hash, err
}

func quoted(text string) *kyaml.Node {
	return &kyaml.Node{Kind: kyaml.ScalarNode, Style: kyaml.DoubleQuotedStyle, Value: expr.Plain(text)}
}
