package cdk

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/jsondata"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/internal/files"
	"github.com/fluxstack/fluxstack/internal/input/tffolder"
	"github.com/fluxstack/fluxstack/internal/tfdoc"
)

// complete adds our share to the file that cdktf has written, and writes the files beside it.
func (s *Stack) complete(dir string) error {
	path := filepath.Join(dir, ConfigFile)
	theirs, err := tfdoc.Read(path)
	if err != nil {
		return err
	}
	// Half a stack must never be left where Terraform would apply it.
	if err := errors.Join(os.Remove(path), s.checkDropped(dir), tfdoc.Clear(dir)); err != nil {
		return err
	}
	if err := s.assemble(); err != nil {
		return err
	}
	s.followReleases(theirs)
	if err := s.assembleVisited(); err != nil {
		return err
	}
	s.dropUnplanned(theirs)
	fromGo := tfdoc.Addresses(theirs)
	tree, err := s.merge(s.tree(theirs), fromGo)
	if err != nil {
		return err
	}
	s.written = s.result()
	s.delivery.Terraform = tree.Map("terraform")
	if !s.app.isOurs() {
		if err := s.deliverTo(dir); err != nil {
			return err
		}
	}
	writing.Lock()
	defer writing.Unlock()
	for name, file := range s.encoded.Files {
		if err := files.Write(filepath.Join(dir, name), file.Content, file.Permissions()); err != nil {
			return err
		}
	}
	return files.Stream(path, files.Public, func(out *os.File) error { return tfdoc.Write(out, tree) })
}

// dropUnplanned takes out what cdktf wrote for the resources that an aspect has made needless, and
// its note of each one's path: renaming a construct changes nothing.
func (s *Stack) dropUnplanned(theirs kube.Map) {
	planned := s.plannedAddresses()
	for _, r := range s.resources {
		delete(theirs.Map("resource", r.kind, r.name), "//")
		if !planned[r.address()] {
			delete(theirs.Map("resource", r.kind), r.name)
		}
		if len(theirs.Map("resource", r.kind)) == 0 {
			delete(theirs.Map("resource"), r.kind)
		}
	}
	if len(theirs.Map("resource")) == 0 {
		delete(theirs, "resource")
	}
}

// followReleases has the stack planned again if the user has set arguments on a release's node, since the resource that
// prepares a release must see each change to it.
func (s *Stack) followReleases(theirs kube.Map) {
	for _, unit := range s.model.Units {
		if unit.Release == nil {
			continue
		}
		release := unit.Release.Resource
		arguments := maps.Clone(theirs.Map("resource", release.Block.Type(), release.Name))
		maps.DeleteFunc(arguments, func(name string, _ any) bool { return isMetaArgument(name) })
		if len(arguments) == 0 {
			continue
		}
		unit.Overrides = maps.Clone(unit.Overrides)
		unit.Overrides[release.Address()] = jsondata.Merge(unit.Overrides[release.Address()], arguments)
		s.assembled = nil
	}
}

// tokens lists the cdktf tokens that the stack's share holds.
func (s *Stack) tokens() []string {
	tokens := append([]string{}, s.encoded.Tokens...)
	for _, u := range s.model.Units {
		tokens = appendNew(tokens, u.External...)
	}
	return tokens
}

// cdktfTokens leaves out those of a project file's expressions.
func (s *Stack) cdktfTokens() []string { return slices.DeleteFunc(s.tokens(), isOwnToken) }

var plainReference = regexp.MustCompile(`^\$\{([^{}]+)\}$`)

// resolveTokens gives each token an expression. One that is more than a reference gets a local value.
func (s *Stack) resolveTokens() (locals map[string]any) {
	s.expressions, locals = map[string]string{}, map[string]any{}
	for _, token := range s.tokens() {
		if source, isOurs := expr.Source(token); isOurs {
			s.expressions[token] = tffolder.Enclosed(source)
		}
	}
	tokens := s.cdktfTokens()
	for i, value := range s.resolve(tokens) {
		text, _ := value.(string)
		if match := plainReference.FindStringSubmatch(text); match != nil {
			s.expressions[tokens[i]] = match[1]
			continue
		}
		name := fmt.Sprintf("fluxstack_token_%d", len(locals)+1)
		s.expressions[tokens[i]], locals[name] = "local."+name, value
	}
	return locals
}

// tree returns the whole stack, given what cdktf has made of it.
func (s *Stack) tree(theirs map[string]any) map[string]any {
	tokenLocals := s.resolveTokens()
	locals := s.encoded.Locals
	maps.Copy(locals, s.assembled.Gates())
	if locals[tfdoc.ProjectLocal] != nil {
		locals[tfdoc.ProjectLocal] = expr.Literal(s.toProject())
	}
	tree := kube.Map(s.encoded.Tree(theirs, s.expressions))
	for name, value := range tokenLocals {
		tree = tree.With(value, "locals", name)
	}
	for name := range s.encoded.Outputs {
		tree = s.withOutputListed(tree, name)
	}
	if s.backend != nil {
		s.backend.write(tree.Map("terraform"))
	}
	return tree
}

// withOutputListed has the cdktf CLI print an output.
func (s *Stack) withOutputListed(tree kube.Map, name string) kube.Map {
	return tree.With(name, "//", "outputs", s.Name, name)
}
