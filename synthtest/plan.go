package synthtest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"regexp"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/jsondata"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/internal/cdk"
	"github.com/fluxstack/fluxstack/internal/plan"
	"github.com/fluxstack/fluxstack/internal/tfdoc"
)

// declared is what fluxstack's constructs have put in a stack. It outlives the App.
type declared struct {
	document   *tfdoc.Document
	units      []*plan.Unit
	objects    []plan.Object
	expression func(token string) string
}

func declaredIn(stacks []cdk.Assembled, name string) declared {
	for _, stack := range stacks {
		if stack.Name == name {
			return declared{stack.Document, stack.Units(), stack.Objects(), stack.Expression}
		}
	}
	return declared{document: tfdoc.New()}
}

// terraform returns the Terraform JSON that the stack would have if it held nothing else.
func (d declared) terraform() (tree kube.Map, err error) {
	encoded, expressions := d.document.Encode(), map[string]string{}
	for _, token := range encoded.Tokens {
		expressions[token] = d.expression(token)
	}
	var text bytes.Buffer
	if err := tfdoc.Write(&text, encoded.Tree(nil, expressions)); err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(&text)
	decoder.UseNumber()
	err = decoder.Decode(&tree)
	return tree, err
}

// applied is an object as the stack applies it, with the settings that its construct gave it.
type applied struct {
	plan.Object
	// settings is nil for an object that only an engine needs.
	settings *apply.Object
}

// applied finds each object among those of the constructs, where its namespace is not yet settled.
func (d declared) applied() []applied {
	type place struct {
		cluster string
		id      kube.ID
	}
	found := map[place]*apply.Object{}
	for _, u := range d.units {
		for i := range u.Objects {
			o := &u.Objects[i]
			namespace := cmp.Or(o.Namespace, optionsOf(o).Namespace, kube.DefaultNamespace)
			for _, at := range []place{{u.Cluster.Name, o.Named(namespace, o.Name)}, {u.Cluster.Name, o.Named("", o.Name)}} {
				found[at] = owner(found[at], o)
			}
		}
	}
	objects := make([]applied, len(d.objects))
	for i, o := range d.objects {
		settings := found[place{o.Cluster, o.Named(cmp.Or(o.Namespace, kube.DefaultNamespace), o.Name)}]
		if o.Namespace == "" {
			// It may have lost a namespace that its kind does not take.
			settings = owner(settings, found[place{o.Cluster, o.ID}])
		}
		objects[i] = applied{o, settings}
	}
	return objects
}

// owner picks the declaration that counts, of two of one object.
func owner(first, second *apply.Object) *apply.Object {
	if first == nil || first.Implicit && second != nil && !second.Implicit {
		return second
	}
	return first
}

func optionsOf(o *apply.Object) *apply.Options { return cmp.Or(o.Options, &apply.Options{}) }

// tokenLocal starts the name of a local value that holds a token too involved to stand in an expression.
const tokenLocal = "fluxstack_token_"

var tokenReference = regexp.MustCompile(`\blocal\.` + tokenLocal + `\d+`)

// withoutTokenLocals puts the value of each such local in its place, since its number could change.
func (s *Stack) withoutTokenLocals(text string) string {
	return tokenReference.ReplaceAllStringFunc(text, func(reference string) string {
		value := s.tree.Get("locals", strings.TrimPrefix(reference, "local."))
		template, isText := value.(string)
		switch {
		case !isText:
			encoded, err := json.Marshal(value)
			s.check(err)
			return string(encoded)
		case strings.LastIndex(template, "${") == 0 && strings.HasSuffix(template, "}"):
			return template[len("${") : len(template)-1]
		}
		return `"` + template + `"`
	})
}

func (s *Stack) resolve(token string) string { return s.withoutTokenLocals(s.plan.expression(token)) }

// text returns declared text with ${expression} for each value that Terraform fills in.
func (s *Stack) text(declared string) string {
	if !expr.Deferred(declared) {
		return expr.Plain(declared)
	}
	return expr.Unencoded(expr.Raw(declared, s.resolve))
}

// data returns a copy of declared data, with text applied to all of it.
func (s *Stack) data(declared map[string]any) kube.Map {
	return jsondata.MapStrings(declared, s.text).(map[string]any)
}

// arguments returns a construct's own resource as Terraform gets it, but for its place in the order.
func (s *Stack) arguments(r *tf.Resource) kube.Map {
	block := tidyMap(s.tree.Map(cmp.Or(string(r.Mode), "resource"), r.Block.Type(), r.Name))
	delete(block, "depends_on")
	return jsondata.MapStrings(readData(map[string]any(block)), s.withoutTokenLocals).(map[string]any)
}
