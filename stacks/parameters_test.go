package stacks_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/manifestset"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/stacks"
)

const fleet = `
defaults:
  parameters: {wait: true, minutes: 5, domain: "${name}.example.com", files: [base.yaml]}
  cluster: {context: "${name}"}
  backend: {s3: {bucket: state, key: "fleet/${name}.tfstate"}}
  manifests:
    web-${name}:
      sources: "${files}"
      wait: ${wait}
      timeout: ${minutes}m
      vars:
        number: ${minutes}
        text: "${minutes}"
        script: "echo ${HOME} $${name} $${HOME} ${domain}"
stacks:
  one: {parameters: {name: edge-1}}
  two: {parameters: {name: 1.10, wait: false, minutes: 7, files: [a.yaml, "${name}.yaml"]}}
`

func TestParametersReachKeysAndValuesOfAnyType(t *testing.T) {
	project, err := load(t, fleet)
	testkit.OK(t, err)
	one, two := project.Stacks["one"], project.Stacks["two"]
	testkit.Equal(t, one.Cluster.Context, "edge-1")
	testkit.Equal(t, one.Backend["s3"]["key"], any("fleet/edge-1.tfstate"))
	testkit.Equal(t, one.Manifests["web-edge-1"].Vars, map[string]manifestset.Var{
		"number": manifestset.Int(5), "text": manifestset.Text("5"),
		"script": manifestset.Text(expr.Literal("echo ${HOME} ${name} $${HOME} edge-1.example.com")),
	})
	set := two.Manifests["web-1.10"]
	testkit.Equal(t, set.Sources, manifestset.Paths("a.yaml", "1.10.yaml"))
	testkit.Equal(t, *set.Wait, false)
	testkit.Equal(t, set.Timeout, 7*time.Minute)
}

func TestAParameterIsTextWhateverItHolds(t *testing.T) {
	random := testkit.Random()
	for range 200 {
		quoted := strconv.QuoteToASCII(testkit.Awkward(random))
		project, err := load(t, fmt.Sprintf(`stacks: {a: {parameters: {p: %s}, labels: {in: "<${p}>", as: %[1]s}}}`, quoted))
		testkit.OK(t, err)
		labels := project.Stacks["a"].Labels
		testkit.Equal(t, expr.Plain(labels["in"]), "<"+expr.Plain(labels["as"])+">")
	}
}

func TestAStacksOwnTextKeepsANameThatOnlyOthersDeclare(t *testing.T) {
	project, err := load(t, `stacks: {a: {parameters: {p: x}, labels: {k: "${p}"}}, b: {labels: {k: "${p}"}}}`)
	testkit.OK(t, err)
	testkit.Equal(t, expr.Plain(project.Stacks["b"].Labels["k"]), "${p}")
}

func TestAWrongParameterIsRefusedWithItsLine(t *testing.T) {
	const head = "defaults: {cluster: {context: 'at-${name}'}}\nstacks:\n  a: {parameters: {name: a}}\n  b: "
	var doubling strings.Builder
	for i := range 40 {
		fmt.Fprintf(&doubling, "p%d: '${p%d}${p%[2]d}', ", i, i+1)
	}
	for stack, want := range map[string]string{
		"{}":                              ":1: the stack b has no parameter name",
		"{parameters: {name: b, nme: b}}": ":4: nothing uses the parameter nme",
		"{parameters: {name: }}":          ":4: the parameter name has no value",
		"{parameters: {name: [b]}}":       ":1: the parameter name of stack b is a list or a map",
		"{parameters: {name: b, a.b: c}}": `:4: "a.b" cannot name a parameter`,
		"{parameters: {name: '${other}', other: 'x${name}'}}":             ":4: the parameter name refers to itself",
		"{parameters: {name: b}, labels: {b: x, '${name}': y}}":           ":4: the parameters of stack b make the key b appear",
		"{parameters: {" + doubling.String() + "p40: xx, name: '${p0}'}}": "comes to more than 1 MiB",
	} {
		_, err := load(t, head+stack)
		testkit.Refused(t, err, want)
	}
}

func TestParametersOfAProjectMadeInGoAreRefused(t *testing.T) {
	project := stacks.Project{Stacks: map[string]stacks.Stack{"a": {Parameters: map[string]any{"name": "a"}}}}
	_, err := project.Build(cdktf.Testing_App(nil))
	testkit.Refused(t, err, "are for a project file")
}

func TestUnquotedTextWithAParameterInItStaysText(t *testing.T) {
	project, err := load(t, `
stacks:
  a:
    parameters: {country: "no", last: ff}
    releases:
      web:
        values:
          ${country}: o${last}`)
	testkit.OK(t, err)
	testkit.Equal(t, project.Stacks["a"].Releases["web"].Values, map[string]any{"no": "off"})
}

func TestAFaultInTheDefaultsNamesTheStacksThatMeetIt(t *testing.T) {
	project, err := load(t, `
defaults: {cluster: {context: c}, secrets: {s: {name: "${name}", data: {k: v}}}}
stacks: {a: {parameters: {name: fine}}, b: {parameters: {name: _b}}, c: {parameters: {name: _c}}, d: {parameters: {name: _c}}}`)
	testkit.OK(t, err)
	_, err = project.Build(cdktf.Testing_App(nil))
	testkit.Refused(t, err, "(in the stack b)", "(in the stack c, and 1 more)")
}
