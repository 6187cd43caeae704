package native

import (
	"maps"
	"slices"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/internal/engine"
	"github.com/fluxstack/fluxstack/internal/provider/wire"
)

// Environment is an ephemeral fluxstack_environment, which reads variables where Terraform runs.
type Environment struct {
	tf.Meta
	Names []string `json:"names"`
}

func (*Environment) Type() string { return "fluxstack_environment" }

func environmentOf(release *engine.Release) *tf.Resource {
	var names []string
	for _, env := range release.SecretEnv {
		names = append(names, env.Name)
	}
	slices.Sort(names)
	return &tf.Resource{Mode: tf.Ephemeral, Name: release.Resource.Name, Block: &Environment{Names: slices.Compact(names)}}
}

func fromEnvironment(release *engine.Release, variable string) expr.Expr {
	return expr.New("%s[%s]", environmentOf(release).Attribute("values"), expr.Quote(variable))
}

// secretValuesOf returns the map of all a release's secret values, in base64.
func secretValuesOf(release *engine.Release) expr.Expr {
	if len(release.SecretEnv) == 0 {
		return release.SecretValues
	}
	var pairs []expr.Expr
	for _, name := range slices.Sorted(maps.Keys(release.SecretEnv)) {
		value := fromEnvironment(release, release.SecretEnv[name].Name)
		pairs = append(pairs, expr.New("(%s) = %s", expr.Quote(expr.Literal(name)), value))
	}
	return expr.New("merge(%s, {%s})", release.SecretValues, expr.Join(pairs))
}

// addEnvironment has a precondition refuse an empty variable, since that does not stop a destroy.
func (e *Engine) addEnvironment(g guarded, provider string) {
	if len(g.SecretEnv) == 0 {
		return
	}
	environment := environmentOf(g.Release)
	environment.Block.Common().Provider = provider
	e.Out.Resources = append(e.Out.Resources, environment)
	var conditions []tf.Condition
	for _, name := range slices.Sorted(maps.Keys(g.SecretEnv)) {
		if env := g.SecretEnv[name]; !env.AllowEmpty {
			conditions = append(conditions, tf.Condition{
				Condition:    expr.Value(`%s != ""`, fromEnvironment(g.Release, env.Name)),
				ErrorMessage: "The release " + g.name() + ": " + wire.EmptyVariable(env.Name),
			})
		}
	}
	if conditions != nil {
		g.before.Block.Common().Lifecycle = &tf.Lifecycle{Precondition: conditions}
	}
}
