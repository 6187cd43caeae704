package source

import (
	"sigs.k8s.io/kustomize/api/filters/patchstrategicmerge"
	"sigs.k8s.io/kustomize/kyaml/openapi"
	"sigs.k8s.io/kustomize/kyaml/openapi/kubernetesapi"
	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// StrategicMerge is kustomize's, by its built-in schema. It changes both nodes, and returns nil for a deleted object.
func StrategicMerge(object, patch *yaml.Node) (*yaml.Node, error) {
	defer holdBuiltinSchema()()
	merged, err := patchstrategicmerge.Filter{Patch: yaml.NewRNode(patch)}.Filter([]*yaml.RNode{yaml.NewRNode(object)})
	if err != nil || merged == nil {
		return nil, err
	}
	return merged[0].YNode(), nil
}

// MergeKey returns the field by which StrategicMerge pairs the items of the list at a path, if it does.
func MergeKey(apiVersion, kind string, path []string) string {
	defer holdBuiltinSchema()()
	schema := openapi.SchemaForResourceType(yaml.TypeMeta{APIVersion: apiVersion, Kind: kind})
	for _, step := range path {
		if schema == nil {
			break
		}
		if elements := schema.Elements(); elements != nil {
			schema = elements
		} else {
			schema = schema.Field(step)
		}
	}
	if schema == nil {
		return ""
	}
	_, key := schema.PatchStrategyAndKey()
	return key
}

func holdBuiltinSchema() (release func()) {
	kustomizeMutex.Lock()
	// A kustomization that brings a schema of its own leaves it in force.
	if openapi.GetSchemaVersion() != kubernetesapi.DefaultOpenAPI {
		openapi.ResetOpenAPI()
	}
	return kustomizeMutex.Unlock
}
