package cdk

import (
	"encoding/json"
	"errors"
	"maps"
	"path/filepath"
	"slices"

	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/constructs/problem"
)

// cdktf synthesizes in three passes, and we have a hook in each. It prepares every stack, to wire up the tokens that
// cross them; it lets aspects visit one stack; and it renders that stack. Our synthesizer then completes the file.

// ConfigFile is the name of a stack's Terraform JSON.
const ConfigFile = "cdk.tf.json"

const fragmentID = "@fluxstack"

func (s *Stack) hook() {
	s.stack.SetSynthesizer(&synthesizer{stack: s, inner: s.stack.Synthesizer()})
	element := &fragment{stack: s, lazy: cdktf.Lazy_AnyValue(&producer{stack: s}, nil)}
	cdktf.NewTerraformElement_Override(element, s.stack, new(fragmentID), nil)
	if !s.app.isSealed {
		cdktf.Aspects_Of(s.stack).Add(&aspect{stack: s})
	}
}

// fragment stands in the tree for the blocks that are no nodes: providers, variables, locals and the like.
type fragment struct {
	cdktf.TerraformElement
	stack *Stack
	lazy  cdktf.IResolvable
}

func (f *fragment) ToTerraform() any { return f.lazy }

// ToMetadata is what cdktf asks for first as it renders a stack, once the aspects are done.
func (f *fragment) ToMetadata() any {
	s := f.stack
	s.readTree()
	s.isRead = false
	s.showsArguments = s.showsArguments && !s.isWriting
	return map[string]any{}
}

type producer struct{ stack *Stack }

func (p *producer) Produce(context cdktf.IResolveContext) any {
	s := p.stack
	if s.isWriting || s.isLeftOut() {
		return map[string]any{}
	}
	if !*context.Preparing() {
		return s.blocksForTesting()
	}
	s.showsArguments = false
	if !s.isRead {
		s.app.readTrees()
	}
	must(s.assemble())
	return map[string]any{"tokens": s.cdktfTokens()}
}

// blocksForTesting is the stack's share for cdktf.Testing.Synth, which uses no synthesizer. The nodes bring their own
// arguments, but cdktf drops those that Terraform itself defines.
func (s *Stack) blocksForTesting() map[string]any {
	must(s.assembleVisited())
	// The blocks that the user made with cdktf are not at hand, so references cannot be judged.
	tree, _ := s.merge(s.tree(nil), nil)
	for _, r := range s.resources {
		body := tree.Map("resource", r.kind, r.name)
		maps.DeleteFunc(body, func(name string, _ any) bool { return s.showsArguments && !isMetaArgument(name) })
	}
	return plain(tree)
}

func isMetaArgument(name string) bool {
	return slices.Contains([]string{"depends_on", "provider", "lifecycle", "//"}, name)
}

// shownTree is the stack's share as aspects see it.
func (s *Stack) shownTree() map[string]any {
	if s.shown == nil {
		must(s.assemble())
		s.shown = plain(s.tree(nil))
	}
	return s.shown
}

// plain copies a tree with only the types that jsii can carry.
func plain(tree map[string]any) (copied map[string]any) {
	text, err := json.Marshal(tree)
	must(err)
	must(json.Unmarshal(text, &copied))
	return copied
}

// must reports a fault inside a callback in the way that cdktf reports its own.
func must(err error) {
	var problems problem.List
	problems.Add("", err)
	if problems != nil {
		panic(problems)
	}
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

// beforeAspects completes the tree.
func (s *Stack) beforeAspects() {
	if s.isLeftOut() {
		return
	}
	if s.isRead {
		s.readTree()
	} else {
		s.app.readTrees()
	}
	err := s.assemble()
	s.app.fail(err)
	if err == nil {
		s.addPlannedResources()
		s.showsArguments, s.wasVisited = true, true
	}
}

// assembleVisited plans the stack as the aspects have left it.
func (s *Stack) assembleVisited() error {
	err := s.assemble()
	if err != nil || !s.wasVisited {
		return err
	}
	s.wasVisited = false
	return s.checkVisited()
}

type synthesizer struct {
	stack *Stack
	inner cdktf.IStackSynthesizer
}

func (z *synthesizer) Synthesize(session cdktf.ISynthesisSession) {
	s := z.stack
	if s.isLeftOut() {
		return
	}
	if *session.Manifest().HclOutput() {
		s.app.fail(errors.New("fluxstack writes Terraform JSON only; synthesize without --hcl"))
		return
	}
	s.isWriting = true
	z.inner.Synthesize(session)
	s.isWriting = false
	s.app.fail(s.complete(filepath.Join(*session.Outdir(), "stacks", s.Name)))
}
