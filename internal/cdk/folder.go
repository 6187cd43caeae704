package cdk

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/internal/input/tffolder"
	"github.com/fluxstack/fluxstack/internal/plan"
	"github.com/fluxstack/fluxstack/internal/tfdoc"
)

// readyPrefix starts the address of the local value through which a user's files depend on a construct.
const readyPrefix = "local.fluxstack_ready_"

// lendable lists the providers of a cluster that a user's resources may use.
var lendable = []string{tf.Kubectl, tf.Kubernetes, tf.Helm}

// Join makes the construct stand for a folder of the user's own Terraform, which the App reads once.
func (n *Node) Join(name string, variables map[string]any) error {
	s := n.Stack
	if holder, taken := n.Claim("terraform folder"); taken {
		return fmt.Errorf("a stack takes one folder, and has %s; call the other as a module from there", holder)
	}
	if s.app.folders == nil {
		s.app.folders = map[[2]string]*tffolder.Folder{}
	}
	key := [2]string{s.Dir, name}
	if s.app.folders[key] == nil {
		folder, err := tffolder.Read(s.Dir, name, s.app.outdir)
		if err != nil {
			return err
		}
		s.app.folders[key] = folder
	}
	folder, err := s.app.folders[key].WithVariables(variables)
	n.Declared.Folder = folder
	n.Declared.Terraform.Join(folder.Files)
	return err
}

// folder is nil for a stack that has none.
func (s *Stack) folder() *tffolder.Folder {
	for _, n := range s.nodes {
		if n.Declared.Folder != nil {
			return n.Declared.Folder
		}
	}
	return nil
}

// Dependables lists the addresses of the resources, data sources and modules in the stack's folder.
func (s *Stack) Dependables() []string {
	if s.folder() == nil {
		return nil
	}
	return s.folder().Dependables()
}

// Declares reports whether the stack's folder has a block.
func (s *Stack) Declares(address string) bool {
	return s.folder() != nil && s.folder().Blocks[address] != nil
}

// readyLocals returns the constructs that a user's files can depend on, by the address of each one's local value.
func (s *Stack) readyLocals() map[string][]*Node {
	found := map[string][]*Node{}
	for _, n := range s.nodes {
		if isCluster := n.Cluster != nil && n.Cluster.Node == n; !isCluster && n.Declared.Folder == nil {
			address := readyPrefix + kube.Slug(n.Path, '_')
			found[address] = append(found[address], n)
		}
	}
	return found
}

// references lists those of the stack's folder, and of the user's expressions.
func (s *Stack) references() (all []use) {
	if folder := s.folder(); folder != nil {
		for _, reference := range folder.References() {
			all = append(all, use{Reference: reference})
		}
	}
	return append(all, s.uses...)
}

// modelFolder tells the plan of the user's folder, and of the gates and providers that it needs.
func (s *Stack) modelFolder(units map[*Node]*plan.Unit) {
	s.joinedLocals = maps.Clone(s.locals)
	references, ready := s.references(), s.readyLocals()
	for _, r := range references {
		switch nodes := ready[r.Address]; {
		case len(nodes) == 1:
			units[nodes[0]].Wanted = true
			s.joinedLocals[r.Address] = template(nodes[0].gate())
		case len(nodes) > 1:
			s.faults.At(r.Position, "%s could be %s or %s; rename one",
				r.Address, nodes[0].Declared.Label, nodes[1].Declared.Label)
		case strings.HasPrefix(r.Address, tf.Native+"_objects."):
			s.faults.At(r.Position, "the name of %s changes with the stack's order; use %sNAME", r.Address, readyPrefix)
		}
	}
	folder := s.folder()
	if folder == nil {
		return
	}
	s.model.Joined = folder.WithLocals(s.joinedLocals)
	for _, unit := range s.model.Units {
		if unit.Folder != nil && isWaitedFor(unit) {
			for _, address := range folder.Dependables() {
				unit.External = append(unit.External, expr.Token(address))
			}
		}
	}
	clusters := s.clusterNodes()
	for _, n := range clusters {
		lend(units[n].Cluster, folder, references, len(clusters) == 1 || n.Path == MainCluster)
	}
}

// isWaitedFor saves following all of a folder's blocks for a gate that nothing needs.
func isWaitedFor(unit *plan.Unit) bool {
	return unit.Wanted || slices.ContainsFunc(unit.Stack.Units, func(other *plan.Unit) bool {
		return slices.Contains(other.WaitsFor, unit) || slices.Contains(other.Members, unit)
	})
}

// MainCluster is the name of the cluster to use where a stack has several, and none is named.
const MainCluster = "main"

func (s *Stack) clusterNodes() []*Node {
	return slices.DeleteFunc(slices.Clone(s.nodes), func(n *Node) bool { return n.Cluster == nil || n.Cluster.Node != n })
}

// lend has a cluster declare the providers that a folder uses and does not configure.
func lend(cluster *plan.Cluster, folder *tffolder.Folder, references []use, isMain bool) {
	isMissing := func(provider string) bool {
		address := tffolder.ProviderAddress(provider)
		// A module that is not local shows its providers only through required_providers.
		_, isRequired := folder.Required[provider]
		isUsed := isRequired || slices.ContainsFunc(references, func(r use) bool { return r.Address == address })
		return isUsed && folder.Blocks[address] == nil
	}
	for _, name := range lendable {
		if isMissing(name + "." + cluster.Name) {
			cluster.Keep[name], cluster.Lent[name] = true, true
		}
		ours := tfdoc.Requirements[name].Source
		if isMain && isMissing(name) && tffolder.SameSource(cmp.Or(folder.Required[name].Source, ours), ours) {
			cluster.Defaults = append(cluster.Defaults, name)
			cluster.Lent[name] = true
		}
	}
}
