package cdk

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/jsondata"
	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/internal/files"
	"github.com/fluxstack/fluxstack/internal/tfdoc"
)

// Our blocks never travel to Node: that would be slow, and cdktf rewrites text that looks like a template.
// Only the tokens do. cdktf writes its share of the stack, and our synthesizer then adds ours to that file.

// ConfigFile is the name of a stack's Terraform JSON.
const ConfigFile = "cdk.tf.json"

const fragmentID = "@fluxstack"

func (s *Stack) hook() {
	s.stack.SetSynthesizer(&synthesizer{state: s, inner: s.stack.Synthesizer()})
	element := &fragment{stack: s, lazy: cdktf.Lazy_AnyValue(&producer{state: s}, nil)}
	cdktf.NewTerraformElement_Override(element, s.stack, new(fragmentID), nil)
}

// fragment is how cdktf asks for our share when it prepares the stack, or renders it without a synthesizer.
type fragment struct {
	cdktf.TerraformElement
	stack *Stack
	lazy  cdktf.IResolvable
}

func (f *fragment) ToTerraform() any { return f.lazy }

type producer struct{ state *Stack }

func (p *producer) Produce(context cdktf.IResolveContext) any {
	s := p.state
	switch {
	case s.splicing:
		return map[string]any{}
	case *context.Preparing():
		// Seeing the tokens now lets cdktf wire up those that come from other stacks.
		return map[string]any{"tokens": s.tokens()}
	}
	// cdktf.Testing.Synth comes this way.
	var text bytes.Buffer
	var tree map[string]any
	must(tfdoc.Write(&text, s.tree(nil)))
	must(json.Unmarshal(text.Bytes(), &tree))
	return tree
}

// must reports a fault inside a callback in the way that cdktf reports its own.
func must(err error) {
	var problems problem.List
	if problems.Add("", err); problems != nil {
		panic(problems)
	}
}

// assemble calls jsii only through preview, so stacks may do it side by side.
func (s *Stack) assemble() error {
	if s.assembled != nil || s.faults != nil {
		return s.faults.Err()
	}
	assembled, err := s.model.Assemble()
	if err == nil {
		s.assembled, s.encoded = assembled, assembled.Document.Encode()
	}
	return err
}

func (s *Stack) tokens() []string {
	s.app.buildModels()
	must(s.assemble())
	tokens := append([]string{}, s.encoded.Tokens...)
	for _, u := range s.model.Units {
		for _, token := range u.External {
			if !slices.Contains(tokens, token) {
				tokens = append(tokens, token)
			}
		}
	}
	return tokens
}

var plainReference = regexp.MustCompile(`^\$\{([^{}]+)\}$`)

func (s *Stack) tree(theirs map[string]any) map[string]any {
	tokens := s.tokens()
	expressions, rawLocals := map[string]string{}, map[string]any{}
	for i, value := range s.resolve(tokens) {
		text, _ := value.(string)
		if match := plainReference.FindStringSubmatch(text); match != nil {
			expressions[tokens[i]] = match[1]
			continue
		}
		name := fmt.Sprintf("fluxstack_token_%d", len(rawLocals)+1)
		expressions[tokens[i]], rawLocals[name] = "local."+name, value
	}
	s.expressions = expressions
	locals := s.encoded.Locals
	maps.Copy(locals, s.assembled.Gates())
	if locals[tfdoc.ProjectLocal] != nil {
		locals[tfdoc.ProjectLocal] = expr.Literal(s.toProject())
	}
	tree := s.encoded.Tree(theirs, expressions)
	if len(rawLocals) > 0 {
		tree = jsondata.Merge(tree, map[string]any{"locals": rawLocals})
	}
	for name := range s.encoded.Outputs {
		// The cdktf CLI prints only the outputs listed here.
		tree = jsondata.Merge(tree, map[string]any{"//": map[string]any{"outputs": map[string]any{s.Name: map[string]any{name: name}}}})
	}
	if s.backend != nil {
		s.backend.write(tree["terraform"].(map[string]any))
	}
	return tree
}

// fail keeps an error for our App's Synth to return. A panic would leave Node waiting inside its callback, to
// print a stack trace when it is stopped.
func (a *appState) fail(err error) {
	if !a.isOurs() {
		must(err)
		return
	}
	a.failures.Add("", err)
}

type synthesizer struct {
	state *Stack
	inner cdktf.IStackSynthesizer
}

func (z *synthesizer) Synthesize(session cdktf.ISynthesisSession) {
	s := z.state
	if *session.Manifest().HclOutput() {
		s.app.fail(errors.New("fluxstack writes Terraform JSON only; synthesize without --hcl"))
		return
	}
	s.splicing = true
	z.inner.Synthesize(session)
	s.splicing = false
	s.app.fail(s.splice(filepath.Join(*session.Outdir(), "stacks", s.Name)))
}

func (s *Stack) splice(dir string) error {
	path := filepath.Join(dir, ConfigFile)
	theirs, err := tfdoc.Read(path)
	if err != nil {
		return err
	}
	// Half a stack must never be left where Terraform would apply it.
	if err := errors.Join(os.Remove(path), tfdoc.RemoveFiles(dir)); err != nil {
		return err
	}
	tree := s.tree(theirs)
	s.delivery.Terraform, _ = tree["terraform"].(map[string]any)
	if !s.app.isOurs() {
		if err := s.deliverTo(dir); err != nil {
			return err
		}
	}
	writing.Lock()
	defer writing.Unlock()
	for name, file := range s.encoded.Files {
		mode := files.Public
		if file.Secret {
			mode = files.Private
		}
		if err := files.Write(filepath.Join(dir, name), file.Content, mode); err != nil {
			return err
		}
	}
	return files.Stream(path, files.Public, func(out *os.File) error { return tfdoc.Write(out, tree) })
}
