package crd

import (
	"crypto/sha256"
	"encoding/json"
	"slices"
	"strings"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	utilversion "k8s.io/apimachinery/pkg/util/version"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/kube-openapi/pkg/validation/spec"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
)

// schema is one version of a CRD, compiled.
type schema struct {
	structure *structural.Structural
	openAPI   validation.SchemaValidator
	// rules is nil if there are none.
	rules        *cel.Validator
	hasStatusAPI bool
}

const mostSchemas = 512

// compiled lets stacks share schemas, by a digest of their text. New fails only for a size below one.
var compiled, _ = lru.New[[sha256.Size]byte, func() *schema](mostSchemas)

// schemaOf returns nil for a schema that is not all known yet, and for a faulty one, which the server will refuse.
func schemaOf(version kube.Map) *schema {
	encoded, err := json.Marshal(version)
	text := string(encoded)
	if err != nil || expr.Deferred(text) {
		return nil
	}
	key := sha256.Sum256(encoded)
	ours := sync.OnceValue(func() *schema { return compile(expr.Plain(text)) })
	compiled.ContainsOrAdd(key, ours)
	if shared, found := compiled.Get(key); found {
		return shared()
	}
	return ours()
}

func compile(text string) *schema {
	var version apiextensionsv1.CustomResourceDefinitionVersion
	if json.Unmarshal([]byte(text), &version) != nil || version.Schema == nil || version.Schema.OpenAPIV3Schema == nil {
		return nil
	}
	var props apiextensions.JSONSchemaProps
	written := version.Schema.OpenAPIV3Schema
	if apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(written, &props, nil) != nil {
		return nil
	}
	structure, err := structural.NewStructural(&props)
	if err != nil || len(structural.ValidateStructural(nil, structure)) > 0 || defaulting.PruneDefaults(structure) != nil {
		return nil
	}
	var openAPI spec.Schema
	if validation.ConvertJSONSchemaPropsWithPostProcess(&props, &openAPI, dropNewerFormats) != nil {
		return nil
	}
	visitor := structural.Visitor{Structural: dropTransitionRules}
	visitor.Visit(structure)
	return &schema{
		structure: structure, openAPI: validation.NewSchemaValidatorFromOpenAPI(&openAPI),
		rules:        cel.NewValidator(structure, true, celconfig.PerCallLimit),
		hasStatusAPI: version.Subresources != nil && version.Subresources.Status != nil,
	}
}

// dropNewerFormats keeps the formats that every server checks. Kubernetes 1.34 still ignores those of numbers.
func dropNewerFormats(s *spec.Schema) error {
	if s.Type.Contains("integer") || s.Type.Contains("number") {
		s.Format = ""
	}
	return validation.StripUnsupportedFormatsPostProcessorForVersion(utilversion.MajorMinor(1, 0))(s)
}

// dropTransitionRules drops the rules that compare with the live object, which synthesis does not see.
func dropTransitionRules(s *structural.Structural) (changed bool) {
	s.XValidations = slices.DeleteFunc(s.XValidations, func(rule apiextensionsv1.ValidationRule) bool {
		return strings.Contains(rule.Rule, cel.OldScopedVarName)
	})
	return true
}

// below returns the schema of a key or an index, or nil if there is none.
func below(s *structural.Structural, step string) *structural.Structural {
	if s == nil {
		return nil
	}
	if property, found := s.Properties[step]; found {
		return &property
	}
	if s.AdditionalProperties != nil {
		return s.AdditionalProperties.Structural
	}
	return s.Items
}

func (s *schema) at(path []string) *structural.Structural {
	node := s.structure
	for _, step := range path {
		node = below(node, step)
	}
	return node
}
