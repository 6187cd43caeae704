package helmrelease_test

import (
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/constructs/helmrelease"
	"github.com/fluxstack/fluxstack/dev/constructtest"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/synthtest"
)

var construct = constructtest.Of(helmrelease.New)

var published = helmrelease.Config{Repository: "https://charts.example.com", Chart: "web", Version: "1.2.3"}

func TestTheDefaultsMatchTheirSnapshot(t *testing.T) {
	construct.Synth(t, published).SnapshotTerraform()
}

func TestEverythingOverriddenMatchesItsSnapshot(t *testing.T) {
	construct.Synth(t, helmrelease.Config{
		Name: "site", Namespace: "web", Chart: "testdata/chart", ValuesFiles: []string{"testdata/chart/values.yaml"},
		Defaults: map[string]any{"replicas": 1}, Values: map[string]any{"script": "${HOME} %{x} {{ y }}", "gone": nil},
		CreateNamespace: new(false), Wait: new(false), Hooks: new(false), Timeout: time.Minute, Atomic: true,
		TakeOver: "helm_release.old", Overrides: map[string]map[string]any{"helm_release": {"max_history": 3}},
	}).SnapshotTerraform()
}

func TestTokensOfEveryTypeMayBeValues(t *testing.T) {
	built := synthtest.Synth(t, func(stack cdktf.TerraformStack) error {
		variable := func(name string) cdktf.TerraformVariable {
			return cdktf.NewTerraformVariable(stack, &name, &cdktf.TerraformVariableConfig{})
		}
		config := published
		config.Values = map[string]any{
			"text": "$" + *variable("text").StringValue(), "number": variable("number").NumberValue(),
			"flag": variable("flag").BooleanValue(),
			"list": variable("list").ListValue(), "any": variable("any").Value(),
			"map":     cdktf.Token_AsStringMap(variable("map").Value(), nil),
			"numbers": cdktf.Token_AsNumberList(variable("numbers").Value()),
			"call":    cdktf.Fn_Upper(variable("call").StringValue()),
		}
		return construct.Fill(config)(stack)
	})
	testkit.Contains(t, built.JSON(), "tostring(var.text)", "jsonencode(var.number)", "jsonencode(var.flag)",
		"jsonencode(var.list)", "jsonencode(var.any)", "jsonencode(var.map)", "upper(var.call)")
	testkit.Contains(t, built.JSON(), `\"numbers\":${jsonencode(var.numbers)}`)
	built.AssertAbsent("TfToken")
}

func TestBadConfigsAreRefused(t *testing.T) {
	t.Chdir(testkit.Dir(t, map[string]string{
		"two.yaml": "a: 1\n---\nb: 1", "list.yaml": "- a", "sops.yaml": "a: 1\nsops: {mac: x}",
	}))
	construct.Refuses(t, map[string]helmrelease.Config{
		"repository: holds credentials": {
			Repository: "https://robot:hunter2@charts.example.com", Chart: "a", Version: "1.0.0",
		},
		"chart: holds credentials":                   {Chart: "https://token@charts.example.com/a.tgz"},
		"chart: is required":                         {},
		"version: must be one exact version":         {Repository: published.Repository, Chart: "web", Version: "^1"},
		"such as 1.2.3":                              {Repository: published.Repository, Chart: "web", Version: "1.2"},
		`"jetstack" is not a URL`:                    {Repository: "jetstack", Chart: "web"},
		"alias: takes the name":                      {Repository: "alias:acme", Chart: "acme/web", Version: "1.2.3"},
		"there is no chart at web":                   {Chart: "web"},
		"has no Chart.yaml":                          {Chart: "."},
		"longer than Helm's limit":                   {Name: strings.Repeat("a", 54)},
		"timeout: 300ns is less than a second":       {Timeout: 300},
		"has no form in JSON":                        {Values: map[string]any{"a": func() {}}},
		"two.yaml:3: a second document":              {ValuesFiles: []string{"two.yaml"}},
		"list.yaml:1: a values file must hold a map": {ValuesFiles: []string{"list.yaml"}},
		"sops.yaml:2: is still encrypted":            {ValuesFiles: []string{"sops.yaml"}},
	})
}

func TestMisuseIsAnError(t *testing.T) {
	construct.SurvivesMisuse(t, published)
}

func TestTheRepositoryMayBeAToken(t *testing.T) {
	built := synthtest.Synth(t, func(stack cdktf.TerraformStack) error {
		config := published
		config.Repository = *cdktf.NewTerraformVariable(stack, new("mirror"), &cdktf.TerraformVariableConfig{}).StringValue()
		return construct.Fill(config)(stack)
	})
	testkit.Equal(t, built.Resource("helm_release").Arguments["repository"], any("${var.mirror}"))
}

func TestAReleaseIsTakenOverFromAnyInstanceOfAModule(t *testing.T) {
	config := published
	config.TakeOver = `module.sites["shop.example.com"].helm_release.this[0]`
	testkit.Contains(t, construct.Synth(t, config).YAML(), "from: "+config.TakeOver)
}
