// Package plan gathers what the constructs of one stack declare, and makes one ordered Terraform
// document of it. It knows nothing of cdktf.
package plan

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/internal/engine"
	"github.com/fluxstack/fluxstack/internal/expr"
	"github.com/fluxstack/fluxstack/internal/files"
	"github.com/fluxstack/fluxstack/internal/input/remote"
	"github.com/fluxstack/fluxstack/internal/kube"
	"github.com/fluxstack/fluxstack/internal/provider/wire"
	"github.com/fluxstack/fluxstack/internal/tf"
)

// Stack is all that fluxstack's constructs have put in one Terraform stack.
type Stack struct {
	Name string
	// Dir is what relative paths start from.
	Dir    string
	Remote *remote.Store
	Units  []*Unit
	// Kubeconfigs decides the files of a cluster that names none.
	Kubeconfigs Kubeconfigs
	// InState holds the references of providers that state uses, each with what to say if no unit declares it.
	InState map[string]problem.Problem
	// Project lists the stacks of the same App, this one too.
	Project func() []*Stack
	// Resolve returns the Terraform template that a cdktf token stands for.
	Resolve func(token string) string
	linked  []*Stack
}

// Cluster is a way to reach a cluster.
type Cluster struct {
	// Name is part of every address, and the alias of the providers.
	Name string
	// Engine applies the objects of every construct that names no other.
	Engine engine.Name
	// Connection is empty when the user's own providers are the only way in.
	Connection tf.Connection
	// Providers holds the block to declare for each provider, should it be used.
	Providers map[string]tf.Provider
	// Given holds the references of providers that the user declared.
	Given map[string]string
	// Keep lists the providers to declare even if nothing uses them.
	Keep map[string]bool
	// Lent lists those of Keep that the user's own resources use.
	Lent            map[string]bool
	RecordNamespace string
	// MadeInStack says that the cluster may not exist when Terraform plans.
	MadeInStack bool
	Unit        *Unit
}

// KeepBundles is the entry of Cluster.Keep that stands for the guard on Helm bundles.
const KeepBundles = "bundles"

// Release is a Helm release of somebody's chart.
type Release struct {
	kube.ID
	Resource         *tf.Resource
	CreatesNamespace bool
	// Serves reports whether the chart installs a kind. It is nil when that is unknown.
	Serves func(kube.GroupKind) bool
	// SecretValues is the expression for a map from each of SecretNames to its value in base64. It is empty with none.
	SecretValues string
	SecretNames  []string
	LeaveFields  map[string][]string
	// TakesOver says that state has the release under a hand-written address.
	TakesOver bool
}

func (r *Release) name() string { return r.Namespace + "/" + r.Name }

// asObject stands for the release among objects, where all that counts is that its namespace is in use.
func (r *Release) asObject() kube.ID { return wire.ReleaseID(r.name()) }

// Unit is what one construct declares.
type Unit struct {
	*tf.Document
	Stack *Stack
	// Label names the construct in messages.
	Label string
	// Origin is where a project file declares the construct.
	Origin problem.Position
	// Name is unique in the stack. It names the local value through which others depend on the unit.
	Name    string
	Cluster *Cluster
	Objects []*engine.Object
	Release *Release
	// Fingerprint stands for text that changes whenever the unit's credentials do.
	Fingerprint string
	// WaitsFor lists the units that come first, and External the tokens of other things that do.
	WaitsFor []*Unit
	External []string
	// Wanted says that something of the user's refers to the unit's local value.
	Wanted bool
	// Overrides holds raw Terraform JSON by resource type or address.
	Overrides map[string]map[string]any
	// TakesOver lists the addresses of hand-written resources whose objects the unit now manages.
	TakesOver []string
	// Reads lists the user's files that Terraform will open, as the user spelled them.
	Reads []string
}

// Add declares a managed resource.
func (u *Unit) Add(name string, block tf.Block, after ...*tf.Resource) *tf.Resource {
	r := &tf.Resource{Name: name, Block: block, After: after}
	u.Resources = append(u.Resources, r)
	return r
}

// Path returns where a user's path points.
func (u *Unit) Path(name string) string { return files.Resolve(u.Stack.Dir, name) }

// TerraformPath returns text that stands for a user's path as Terraform, in the stack's folder, must spell it.
func (u *Unit) TerraformPath(name string) string {
	if expr.Deferred(name) {
		return name
	}
	if !slices.Contains(u.Reads, name) {
		u.Reads = append(u.Reads, name)
	}
	switch {
	case filepath.IsAbs(name):
		return name
	case strings.HasPrefix(name, "~/"):
		return expr.Ref("pathexpand(%s)", expr.Quote(name))
	}
	u.Locals[tf.ProjectLocal] = ""
	return expr.Ref("local.%s", tf.ProjectLocal) + "/" + path.Clean(filepath.ToSlash(name))
}

var (
	variableName      = regexp.MustCompile(`^[A-Za-z_][\w-]*$`)
	reservedVariables = []string{"_", "count", "depends_on", "for_each", "lifecycle", "locals", "provider", "providers", "source", "version"}
)

// Variable declares an input variable, and returns its address.
func (u *Unit) Variable(name string, variable tf.Variable) (string, error) {
	var problems problem.List
	if !variableName.MatchString(name) {
		problems.Field("variable", "%q is not a Terraform variable's name; use letters, digits, '_' and '-'", name)
	}
	if slices.Contains(reservedVariables, name) {
		problems.Field("variable", "Terraform reserves the name %s; choose another, such as app_%[1]s", name)
	}
	u.AddVariable(name, variable)
	return "var." + name, problems.Err()
}

func (u *Unit) problem(field, message string) problem.Problem {
	return problem.Problem{Position: u.Origin, Construct: u.Label, Field: field, Message: message}
}

// place is where to send the user for something that the unit declared with no file behind it.
func (u *Unit) place() problem.Position {
	if u.Origin.File != "" {
		return u.Origin
	}
	return problem.Position{File: u.Label}
}

// reaches reports whether the unit is another, or waits for it.
func (u *Unit) reaches(other *Unit, seen map[*Unit]bool) bool {
	if u == other {
		return true
	}
	if seen[u] {
		return false
	}
	seen[u] = true
	for _, next := range u.WaitsFor {
		if next.reaches(other, seen) {
			return true
		}
	}
	return false
}
