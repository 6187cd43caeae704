package stacks

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/aws/constructs-go/constructs/v10"
	"github.com/hashicorp/terraform-cdk-go/cdktf"

	"github.com/fluxstack/fluxstack/constructs/cluster"
	"github.com/fluxstack/fluxstack/constructs/policy"
	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/constructs/terraform"
	"github.com/fluxstack/fluxstack/internal/cdk"
)

// MainCluster is the name of the cluster that a stack's cluster key describes.
const MainCluster = cdk.MainCluster

// Built is a stack of a project, to which a Go program may add.
type Built struct {
	Stack    cdktf.TerraformStack
	Clusters map[string]*cluster.Cluster
	// Terraform is the stack's own folder. It is nil if there is none.
	Terraform *terraform.Folder
	// Parts holds the constructs by the names that dependsOn takes.
	Parts map[string]cdktf.ITerraformDependable
}

var stackName = regexp.MustCompile(`^[A-Za-z0-9][\w.-]*$`)

// Build adds the project's stacks to an App, and reports every problem with its line. Given names, the App writes only
// those stacks, and each as it would be with all the others.
func (p *Project) Build(scope constructs.Construct, only ...string) (map[string]*Built, error) {
	needed, err := p.needed(only)
	if err != nil {
		return nil, err
	}
	built, states := map[string]*Built{}, map[string]string{}
	var problems problem.List
	var leftOut []string
	stacksWith := map[problem.Problem][]string{}
	names, kubeconfigs := slices.Sorted(maps.Keys(p.Stacks)), cdk.KubeconfigsOf(scope)
	for _, name := range names {
		b := &builder{project: p, name: name, config: p.Stacks[name], problems: &problems, states: states}
		// Even a stack that is left out has its state, which no other may share.
		backend := b.backend(kubeconfigs)
		earlier := len(problems)
		if slices.Contains(needed, name) {
			b.build(scope, backend)
		}
		if b.config.Parameters != nil {
			for _, found := range problems[earlier:] {
				stacksWith[found] = append(stacksWith[found], name)
			}
		}
		if b.Stack != nil {
			built[name] = &b.Built
		}
		if len(only) > 0 && !slices.Contains(only, name) {
			leftOut = append(leftOut, name)
		}
	}
	if leftOut != nil {
		problems.Add("", cdk.LeaveOut(scope, leftOut...))
	}
	for _, name := range needed {
		b := &builder{project: p, name: name, problems: &problems}
		for _, first := range p.Stacks[name].DependsOn {
			if _, known := p.Stacks[first]; !known || first == name {
				b.fail("dependsOn", "there is no other stack %s%s", first, problem.Suggest(first, names))
			} else if built[name] != nil && built[first] != nil {
				b.report("dependsOn", cdk.DependOnStack(built[name].Stack, built[first].Stack))
			}
		}
	}
	if problems != nil {
		return nil, namingStacks(problems, stacksWith)
	}
	return built, nil
}

// namingStacks says where each problem arose. Its line may be in the defaults, and its cause one stack's parameter.
func namingStacks(problems problem.List, stacksWith map[problem.Problem][]string) problem.List {
	for i, p := range problems {
		switch names := stacksWith[p]; {
		case len(names) == 1:
			problems[i].Message += " (in the stack " + names[0] + ")"
		case len(names) > 1:
			problems[i].Message += fmt.Sprintf(" (in the stack %s, and %d more)", names[0], len(names)-1)
		}
	}
	return problems
}

// builder wires up one stack.
type builder struct {
	Built
	project  *Project
	name     string
	config   Stack
	problems *problem.List
	parts    map[string]part
	// states maps each state to the stack that has it.
	states map[string]string
	// open is the chain of parts being built, to find cycles.
	open []string
}

func (b *builder) position(path string) problem.Position {
	return b.project.position(strings.TrimSuffix("stacks."+b.name+"."+path, "."))
}

// report gives a line to each problem that names only a field.
func (b *builder) report(path string, err error) {
	var found problem.List
	found.Add(path, err)
	for _, p := range found {
		p = explainExpression(p, path)
		if p.File == "" {
			p.Position = b.position(p.Field)
		}
		*b.problems = append(*b.problems, p)
	}
}

func (b *builder) fail(path, format string, args ...any) {
	var found problem.List
	found.Field("", format, args...)
	b.report(path, found)
}

func (b *builder) build(scope constructs.Construct, backend func(toProject string) cdk.Backend) {
	if !stackName.MatchString(b.name) {
		b.fail("", "%q cannot name a stack; use letters, digits, '-', '_' and '.'", b.name)
		return
	}
	var err error
	b.Stack, err = cdk.NewStack(scope, b.name, b.project.Dir, backend)
	if err != nil {
		b.report("", err)
		return
	}
	if b.project.file != "" {
		cdk.SetStackOrigin(b.Stack, b.position(""))
	} else if b.config.Parameters != nil {
		b.fail(parametersKey, "are for a project file; in Go, make each stack in a loop")
	}
	b.report("platforms", AddPlatforms(b.Stack, b.config.Platforms...))
	b.report("", policy.AddLabels(b.Stack, b.config.Labels))
	b.Clusters, b.Parts, b.parts = map[string]*cluster.Cluster{}, map[string]cdktf.ITerraformDependable{}, b.config.parts()
	b.addTerraform()
	used := providersIn(b.localState())
	b.requireHostsInState(used)
	if b.config.Cluster != nil {
		b.addCluster("cluster", MainCluster, *b.config.Cluster, used)
	}
	for _, name := range slices.Sorted(maps.Keys(b.config.Clusters)) {
		b.addCluster("clusters."+name, name, b.config.Clusters[name], used)
	}
	for _, path := range slices.Sorted(maps.Keys(b.parts)) {
		b.addPart(path)
	}
	b.checkRemoteRun()
}

func (b *builder) addCluster(path, name string, config cluster.Config, used map[providerUse]bool) {
	config.KeepProviders = slices.Concat(config.KeepProviders, providersToKeep(used, cmp.Or(config.FormerName, name)))
	for _, first := range config.After {
		config.DependsOn = slices.Concat(config.DependsOn, b.inFolder(path, first, nil))
	}
	config.After = nil
	c, err := cluster.New(b.Stack, name, config)
	b.report(path, err)
	if err != nil {
		// A stand-in lets the rest of the stack be checked in the same run.
		c, _ = cluster.New(b.Stack, "stand-in-"+strings.Repeat("x", len(b.Clusters)), cluster.Config{CurrentContext: true})
	}
	b.Clusters[name] = c
	if c != nil {
		cdk.SetOrigin(c, b.position(path))
	}
}

func (b *builder) clusterFor(path string, p part) *cluster.Cluster {
	names := slices.Sorted(maps.Keys(b.Clusters))
	switch {
	case p.In != "" && b.Clusters[p.In] == nil:
		b.fail(path+".cluster", "there is no cluster %s%s", p.In, problem.Suggest(p.In, names))
	case p.In != "":
		return b.Clusters[p.In]
	case len(names) == 1:
		return b.Clusters[names[0]]
	}
	return b.Clusters[MainCluster]
}

func (b *builder) addPart(path string) {
	if _, done := b.Parts[path]; done {
		return
	}
	if start := slices.Index(b.open, path); start >= 0 {
		b.fail(path+".dependsOn", "dependency cycle: %s waits for %s", strings.Join(b.open[start:], " waits for "), path)
		return
	}
	p := b.parts[path]
	b.open = append(b.open, path)
	var dependsOn []cdktf.ITerraformDependable
	for _, first := range p.After {
		if _, known := b.parts[first]; !known {
			dependsOn = append(dependsOn, b.inFolder(path, first, slices.Sorted(maps.Keys(b.parts)))...)
			continue
		}
		b.addPart(first)
		if b.Parts[first] != nil {
			dependsOn = append(dependsOn, b.Parts[first])
		}
	}
	b.open = b.open[:len(b.open)-1]
	b.Parts[path] = nil
	in := b.clusterFor(path, p)
	if in == nil && p.In != "" {
		return
	}
	c, err := p.add(b.Stack, path, in, dependsOn)
	b.report(path, err)
	if err == nil {
		b.Parts[path] = c
		cdk.SetOrigin(c, b.position(path))
	}
}

func suggestPart(wrong string, paths []string) string {
	if i := slices.IndexFunc(paths, func(path string) bool { return strings.HasSuffix(path, "."+wrong) }); i >= 0 {
		return "; did you mean " + paths[i] + "?"
	}
	return problem.Suggest(wrong, paths)
}
