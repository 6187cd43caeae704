package crd

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/jsondata"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/dev/enginetest"
	"github.com/fluxstack/fluxstack/dev/lab/labtest"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/input/yamldoc"
)

const cases = "../../../testdata/custom-resources/"

func parse(t *testing.T, text string) *kube.Object {
	return new(enginetest.Parse(t, text, problem.Position{File: "definition.yaml", Line: 1}))
}

func ovens(t *testing.T) *kube.Object { return parse(t, testkit.Read(t, cases+"definition.yaml")) }

// oven puts values that only Terraform knows in place of TEXT, VALUE and TOKEN.
func oven(t *testing.T, spec string) *kube.Object {
	o := parse(t, "{apiVersion: example.com/v1, kind: Oven, metadata: {name: a}, spec: "+spec+"}")
	deferred := strings.NewReplacer("TEXT", expr.Ref("var.a"), "VALUE", expr.Value("var.b"), "TOKEN", enginetest.Token)
	o.Body = jsondata.MapStrings(map[string]any(o.Body), deferred.Replace).(map[string]any)
	return o
}

func said(o *kube.Object, others ...*kube.Object) string {
	var messages []string
	for _, fault := range NewChecker(others).Check(o) {
		messages = append(messages, fault.Message)
	}
	return strings.Join(messages, "\n")
}

func readCases(t *testing.T) []kube.Map {
	documents, err := yamldoc.Parse("cases.yaml", testkit.Read(t, cases+"cases.yaml"), yamldoc.Options{})
	testkit.OK(t, err)
	return kube.Map{"cases": documents[0].Data}.Maps("cases")
}

func TestEachFaultIsNamedOnceAndTheObjectIsUnchanged(t *testing.T) {
	definition := ovens(t)
	for _, c := range readCases(t) {
		o, before := kube.NewObject(c.Map("oven"), problem.Position{}), expr.JSON(c["oven"])
		testkit.Equal(t, said(&o, definition), c.String("fault"))
		testkit.Equal(t, expr.JSON(c["oven"]), before)
		testkit.Equal(t, said(&o), "")
	}
}

func TestAPathLeadsThroughKeysWithDots(t *testing.T) {
	o := oven(t, "{fuel: wood, timers: {a: {minutes: 1}, a.b: {minutes: 100}, 'c[0]': {minutes: 1, x.z: 1}}}")
	var paths [][]string
	for _, fault := range NewChecker([]*kube.Object{ovens(t)}).Check(o) {
		paths = append(paths, fault.Path)
	}
	testkit.Equal(t, paths, [][]string{{"spec", "timers", "a.b"}, {"spec", "timers", "c[0]", "x.z"}})
}

func TestWhatOnlyTerraformKnowsIsNeverRefusedAndHidesLittle(t *testing.T) {
	definition := ovens(t)
	for spec, want := range map[string]string{
		"VALUE": "",
		"{fuel: TEXT, shelves: 4, flue: a-TOKEN, serviced: TEXT, password: TEXT}": "",
		"{fuel: wood, shelves: VALUE, lit: VALUE, modes: VALUE, trays: [VALUE]}":  "",
		"{fuel: wood, trays: [{name: a, low: 300, high: VALUE}]}":                 "",
		"{fuel: wood, door: {kind: TEXT, rail: a}}":                               "",
		"{fuel: wood, door: {kind: TEXT, hinge: a}}":                              "",
		"{fuel: wood, manual: {apiVersion: TOKEN, kind: TOKEN}}":                  "",
		"{TEXT: wood}":                               "",
		"{fuel: wood, shelfs: VALUE}":                "unknown field spec.shelfs; did you mean shelves?",
		"{flue: TEXT}":                               "spec.fuel is required",
		"{fuel: wood, modes: {a: TEXT}}":             "spec.modes must be a list, not a map",
		"{fuel: TEXT, trays: [{name: a, low: 300}]}": "spec.trays[0]: low is above high",
		"{fuel: TEXT, timers: {a: {minutes: 100}}}":  "spec.timers.a: too long",
		"{fuel: wood, flue: '${TfToken[TOKE.1]}'}":   "spec.flue must be at most 8 chars long",
	} {
		testkit.Equal(t, said(oven(t, spec), definition), want)
	}
}

func TestAnyPartOfAGoodResourceMayBeDeferredOrLeft(t *testing.T) {
	checker, tried := NewChecker([]*kube.Object{ovens(t)}), 0
	for _, c := range readCases(t) {
		if c["fault"] != "" {
			continue
		}
		for _, path := range pathsIn(c.Get("oven", "spec"), []string{"spec"}) {
			left := kube.NewObject(c.Map("oven"), problem.Position{})
			deferred, name := left, strings.Join(path, ".")
			deferred.Body = replaced(c["oven"], path, expr.Value("var.a")).(map[string]any)
			left.Leave(name)
			if faults := append(checker.Check(&left), checker.Check(&deferred)...); len(faults) > 0 {
				t.Errorf("without %s: %v", name, faults)
			}
			tried += len(left.Left)
		}
	}
	if tried < 30 {
		t.Errorf("only %d fields were left", tried)
	}
}

func pathsIn(data any, path []string) [][]string {
	paths := [][]string{path}
	for step, child := range jsondata.Children(data) {
		paths = append(paths, pathsIn(child, append(slices.Clip(path), step))...)
	}
	return paths
}

func replaced(data any, path []string, value any) any {
	if len(path) == 0 {
		return value
	}
	child, _ := jsondata.Child(data, path[0])
	child = replaced(child, path[1:], value)
	if items, isList := data.([]any); isList {
		index, _ := strconv.Atoi(path[0])
		return slices.Replace(slices.Clone(items), index, index+1, child)
	}
	return map[string]any(kube.Map(data.(map[string]any)).With(child, path[0]))
}

func TestWhatAdmissionMayMendIsLeftToTheServer(t *testing.T) {
	const (
		header  = "{apiVersion: admissionregistration.k8s.io/v1, metadata: {name: a}, "
		webhook = header + "kind: MutatingWebhookConfiguration, webhooks: [{rules: [%s]}]}"
		policy  = header + "kind: MutatingAdmissionPolicy, spec: {matchConstraints: {resourceRules: [%s]}}}"
		sure    = "spec.lit must be true or false, not a number\nunknown field spec.zzzzzz"
	)
	definition, o := ovens(t), oven(t, "{lit: 1, zzzzzz: 1}")
	for rule, want := range map[string]string{
		"{operations: [CREATE], apiGroups: [example.com], resources: [ovens]}":        sure,
		"{operations: ['*'], apiGroups: ['*'], resources: ['*/*']}":                   sure,
		"{operations: [UPDATE], apiGroups: [example.com], resources: [ovens]}":        "spec.fuel is required\n" + sure,
		"{operations: [CREATE], apiGroups: [example.org], resources: [ovens]}":        "spec.fuel is required\n" + sure,
		"{operations: [CREATE], apiGroups: [example.com], resources: [ovens/status]}": "spec.fuel is required\n" + sure,
	} {
		for _, format := range []string{webhook, policy} {
			testkit.Equal(t, said(o, definition, parse(t, fmt.Sprintf(format, rule))), want)
		}
	}
}

func TestWhatSynthesisCannotJudgeInACRDRefusesNothing(t *testing.T) {
	text := testkit.Read(t, cases+"definition.yaml")
	for old, changed := range map[string]string{
		"self.fuel != 'gas' ||":                  "self.fuel.isFromTheFuture() ||",
		`"self.fuel != 'gas' || has(self.flue)"`: `"oldSelf.hasValue()", optionalOldSelf: true`,
		"weight: {type: number}":                 "weight: {}",
		"lit: {type: boolean}":                   "lit: {type: boolean, default: DEFERRED}",
		"- name: v1\n":                           "- name: DEFERRED\n",
	} {
		edited := strings.ReplaceAll(strings.Replace(text, old, changed, 1), "DEFERRED", expr.Ref("var.a"))
		testkit.Equal(t, said(oven(t, "{fuel: gas}"), parse(t, edited)), "")
	}
}

func TestStacksShareACompiledSchema(t *testing.T) {
	compile := func() *schema {
		return NewChecker([]*kube.Object{ovens(t)}).definitions[oven(t, "{}").GroupKind].schemas["v1"]()
	}
	if first, second := compile(), compile(); first == nil || first != second {
		t.Errorf("compiled %p, then %p", first, second)
	}
}

// objectsIn reads all the manifests below a folder.
func objectsIn(t *testing.T, dir string) (objects []*kube.Object) {
	testkit.OK(t, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".yaml" {
			return err
		}
		documents, err := yamldoc.Parse(path, testkit.Read(t, path), yamldoc.Options{})
		for _, document := range documents {
			body, _ := document.Data.(map[string]any)
			objects = append(objects, new(kube.NewObject(kube.Map(body).WithoutServerFields(), document.Position)))
		}
		return err
	}))
	return objects
}

// The installs are taken as one, so that each also meets the CRDs of the others.
func TestNoPublishedInstallIsRefused(t *testing.T) {
	objects := objectsIn(t, labtest.Shared(t, "corpus"))
	checker, checked := NewChecker(objects), 0
	for _, o := range objects {
		for _, fault := range checker.Check(o) {
			t.Error(o.Problem("%s", fault.Message))
		}
		if checker.definitions[o.GroupKind] != nil {
			checked++
			misspelt := *o
			misspelt.Body = o.Body.With(true, "spek")
			testkit.Equal(t, len(checker.Check(&misspelt)), 1)
		}
	}
	if checked < 20 {
		t.Errorf("only %d custom resources were checked", checked)
	}
}
