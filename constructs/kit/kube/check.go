package kube

import (
	"encoding/base64"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/internal/input/yamldoc"
)

// CheckIdentity returns what keeps a document from being one named object.
func CheckIdentity(body Map) *Fault {
	switch {
	case body.Get("sops", "mac") != nil:
		const message = "is still encrypted with SOPS, and only the data and stringData of a Secret in a file can be " +
			"decrypted; encrypt just those, with --encrypted-regex '^(data|stringData)$', or let Flux apply it"
		return &Fault{Path: []string{"sops"}, Message: message}
	case body["kind"] == nil && body["apiVersion"] == nil:
		return &Fault{Message: "has no apiVersion and no kind, so it is not a Kubernetes object"}
	case strings.HasPrefix(body.String("apiVersion"), "kustomize.config.k8s.io/"):
		return &Fault{Message: "is a kustomization; name its folder as a source of its own, or exclude it"}
	case body.Get("metadata", "name") == nil && body.Get("metadata", "generateName") != nil:
		const message = "has generateName and no name, so each apply would make another; give it a name"
		return &Fault{Path: []string{"metadata", "generateName"}, Message: message}
	}
	for _, path := range identityPaths {
		field := strings.Join(path, ".")
		if message := checkIdentityField(field, body.Get(path...)); message != "" {
			return &Fault{Path: path, Message: message}
		}
	}
	return nil
}

func checkIdentityField(field string, value any) (message string) {
	text, isText := value.(string)
	switch {
	case value != nil && !isText:
		return field + " must be a string; quote it"
	case text == "" && field != "metadata.namespace":
		return "has no " + field
	case expr.Deferred(text):
		return field + " must be known at synthesis, since the object's address comes from it"
	case strings.Contains(text, "{{"):
		return field + " holds a template that was never rendered"
	case strings.Contains(text, "${"):
		return fmt.Sprintf("%s is %s, but vars has no such variable", field, expr.Plain(text))
	case !identityForms[field].MatchString(text):
		return fmt.Sprintf("%s is %q, which Kubernetes does not allow", field, expr.Plain(text))
	}
	return ""
}

// identityForms hold for every kind. They keep the dots, spaces and slashes of an object's key unambiguous.
var identityForms = map[string]*regexp.Regexp{
	"apiVersion":         regexp.MustCompile(`^([\w.-]+/)?[\w.-]+$`),
	"kind":               regexp.MustCompile(`^[\w-]+$`),
	"metadata.name":      regexp.MustCompile(`^[^/]+$`),
	"metadata.namespace": regexp.MustCompile(`^[^/]*$`),
}

var identityPaths = [][]string{{"apiVersion"}, {"kind"}, {"metadata", "name"}, {"metadata", "namespace"}}

// Check returns what the API server would refuse in the object, as far as can be told offline.
func Check(o *Object) []Fault {
	var c typeChecker
	if goType := builtinKinds()[o.GroupKind].versions[o.Version()]; goType != nil {
		c.check(map[string]any(o.Body), goType)
	} else {
		c.child("metadata", o.Body["metadata"], reflect.TypeFor[metav1.ObjectMeta]())
		c.checkKind(o)
	}
	c.checkNames(o)
	c.checkWholeMaps(o)
	if o.GroupKind == Secret || o.GroupKind == ConfigMap {
		c.checkData(o)
	}
	if o.GroupKind == Secret {
		c.checkSecretType(o)
	}
	slices.SortFunc(c.faults, func(a, b Fault) int { return slices.Compare(a.Path, b.Path) })
	return c.faults
}

// checkKind catches a misspelt kind or apiVersion, which would otherwise pass for a custom resource.
func (c *typeChecker) checkKind(o *Object) {
	if !o.Builtin() && strings.Contains(o.Group, ".") {
		return
	}
	var kindsInGroup, groupsOfKind []string
	for kind := range builtinKinds() {
		if kind.Group == o.Group {
			kindsInGroup = append(kindsInGroup, kind.Kind)
		}
		if kind.Kind == o.Kind && builtinKinds()[kind].versions["v1"] != nil {
			groupsOfKind = append(groupsOfKind, strings.TrimPrefix(kind.Group+"/v1", "/"))
		}
	}
	hint := problem.Suggest(o.Kind, kindsInGroup)
	c.path = []string{"kind"}
	if groupsOfKind != nil {
		c.path = []string{"apiVersion"}
		hint = "; did you mean " + slices.Min(groupsOfKind) + "?"
	}
	c.fail(true, "%s has no kind %s%s", o.Body.String("apiVersion"), o.Kind, hint)
	c.path = nil
}

// checkNames leaves the names of other groups to the server, since RBAC and some others take almost any.
func (c *typeChecker) checkNames(o *Object) {
	fail := func(field string, err error) {
		c.path = []string{"metadata", field}
		if err != nil {
			c.fail(false, "metadata.%s: %v", field, err)
		}
		c.path = nil
	}
	inStrictGroup := slices.Contains([]string{"", Deployment.Group, Job.Group}, o.Group)
	if o.Name != "" && o.Builtin() && o.Kind != "Event" && inStrictGroup {
		fail("name", CheckName(o.Name))
	}
	if o.BuiltinScope() == Namespaced {
		fail("namespace", CheckNamespace(o.Namespace))
	}
}

// isSOPS also looks inside base64, where kustomize's secretGenerator puts a file.
func isSOPS(value string) bool {
	decoded, _ := base64.StdEncoding.DecodeString(value)
	return yamldoc.IsSOPS([]byte(value)) || yamldoc.IsSOPS(decoded)
}

func (c *typeChecker) checkData(o *Object) {
	size := 0
	for _, field := range []string{"data", "stringData", "binaryData"} {
		encoded := field == "binaryData" || field == "data" && o.GroupKind == Secret
		values := o.Body.Map(field)
		for _, key := range slices.Sorted(maps.Keys(values)) {
			c.path = []string{field, key}
			if err := CheckDataKey(key); err != nil {
				c.fail(false, "%v", err)
			}
			value := values.String(key)
			if o.GroupKind == Secret && isSOPS(value) {
				c.fail(false, "%s is still encrypted with SOPS; decrypt it first", c.where())
			}
			if encoded {
				digits := strings.TrimRight(strings.ReplaceAll(value, "\n", ""), "=")
				size += base64.RawStdEncoding.DecodedLen(len(digits))
			} else {
				size += len(value)
			}
		}
	}
	c.path = nil
	if size > MaxDataBytes {
		c.fail(false, "holds %d bytes; Kubernetes takes at most 1 MiB", size)
	}
}

// MaxDataBytes is what the values of a Secret or ConfigMap may add up to.
const MaxDataBytes = corev1.MaxSecretSize

// CheckDataKey checks a key of a Secret or ConfigMap.
func CheckDataKey(key string) error {
	if expr.Deferred(key) || len(validation.IsConfigMapKey(key)) == 0 {
		return nil
	}
	return fmt.Errorf("key %q is not allowed; use up to 253 letters, digits, '-', '_' and '.'", expr.Plain(key))
}

// CheckName checks the name of a Secret, or of most other kinds.
func CheckName(name string) error {
	return checkDNS(name, validation.IsDNS1123Subdomain, "'-' and '.'")
}

// CheckNamespace checks a namespace's name. An empty one passes, as it means the default.
func CheckNamespace(name string) error {
	if name == "" {
		return nil
	}
	return checkDNS(name, validation.IsDNS1123Label, "'-', up to 63")
}

func checkDNS(name string, faults func(string) []string, punctuation string) error {
	switch {
	case expr.Deferred(name):
		return fmt.Errorf("must be known at synthesis, since Terraform addresses come from it")
	case len(faults(name)) > 0:
		return fmt.Errorf("%q is not a valid name; use lower-case letters, digits, %s", name, punctuation)
	}
	return nil
}

// CheckMetadata checks the keys of labels and annotations, and the values of labels.
func CheckMetadata(body Map) error {
	var problems problem.List
	for _, field := range []string{"labels", "annotations"} {
		values := body.StringMap("metadata", field)
		for _, key := range slices.Sorted(maps.Keys(values)) {
			if !expr.Deferred(key) && len(validation.IsQualifiedName(strings.ToLower(key))) > 0 {
				problems.Field(field, "%q is not a valid key; "+
					"use up to 63 letters, digits, '-', '_' and '.', after an optional domain and '/'", key)
			}
			value := values[key]
			if field == "labels" && !expr.Deferred(value) && len(validation.IsValidLabelValue(value)) > 0 {
				problems.Field(field,
					"%q is not a valid value for %s; use up to 63 letters, digits, '-', '_' and '.'", value, key)
			}
		}
	}
	return problems.Err()
}
