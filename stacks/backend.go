package stacks

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/cluster"
	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/jsondata"
	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/internal/cdk"
	"github.com/fluxstack/fluxstack/internal/files"
)

var (
	backendTypes = slices.Sorted(maps.Keys(stateKeys))
	// pathSettings are those of the local and kubernetes backends that Terraform would take from the stack's folder.
	pathSettings = map[string][]string{"local": {"path", "workspace_dir"}, "kubernetes": {"config_path"}}
)

func (b *builder) backend(kubeconfigs apply.Kubeconfigs) func(toProject string) cdk.Backend {
	types := slices.Sorted(maps.Keys(b.config.Backend))
	if len(types) == 0 {
		return nil
	}
	kind := types[0]
	var problems problem.List
	problem.OneOf(&problems, "", kind, backendTypes...)
	given := map[string]bool{}
	for _, name := range types {
		given[name] = true
	}
	problems.AtMostOne("", given)
	b.report("backend", problems.Err())
	written := jsondata.MapStrings(b.config.Backend[kind], expr.Plain).(map[string]any)
	settings := jsondata.Merge(b.backendDefaults(kind, kubeconfigs), written)
	b.claimState(kind, settings)
	b.requireStateCluster(kind, settings)
	return func(toProject string) cdk.Backend {
		for _, key := range pathSettings[kind] {
			location, _ := settings[key].(string)
			if location != "" && !filepath.IsAbs(location) && !strings.HasPrefix(location, "~") {
				settings[key] = path.Join(toProject, location)
			}
		}
		return cdk.Backend{Type: kind, Settings: settings}
	}
}

// stateKeys names the setting that tells states apart in each backend. With a star it has no default, so a
// project that leaves it out must be giving it to terraform init.
var stateKeys = map[string]string{
	"local": "path", "gcs": "prefix", "cos": "key", "oss": "key", "pg": "schema_name", "kubernetes": "*secret_suffix",
	"s3": "*key", "azurerm": "*key", "oci": "*key", "consul": "*path", "http": "*address",
	"remote": "*workspaces", "cloud": "*workspaces",
}

// claimState refuses a second stack on one state, where each would delete the other's objects.
func (b *builder) claimState(kind string, settings map[string]any) {
	key, hasNoDefault := strings.CutPrefix(stateKeys[kind], "*")
	workspaces, picksWorkspace := settings["workspaces"].(map[string]any)
	if hasNoDefault && settings[key] == nil || picksWorkspace && workspaces["name"] == nil {
		return
	}
	state := kind + expr.JSON(settings)
	if kind == "local" {
		state = files.Resolve(b.project.Dir, fmt.Sprint(settings[key]))
	}
	if owner, taken := b.states[state]; taken {
		b.fail("backend", "the stacks %s and %s would share one state, and delete each other's objects; "+
			"give each its own %s", owner, b.name, key)
	}
	b.states[state] = b.name
}

// mainCluster returns the cluster that state knows as main, under whichever key or name it now stands.
func (b *builder) mainCluster() *cluster.Config {
	for name, config := range b.config.Clusters {
		if b.config.Cluster == nil && cmp.Or(config.FormerName, name) == MainCluster {
			return &config
		}
	}
	return b.config.Cluster
}

// connectionSettings are those that say which cluster the kubernetes backend is in.
var connectionSettings = []string{"config_path", "config_paths", "config_context", "host", "in_cluster_config"}

// requireStateCluster refuses a kubernetes backend that may have lost its kubeconfig along with the main cluster.
func (b *builder) requireStateCluster(kind string, settings map[string]any) {
	isGiven := func(key string) bool { return settings[key] != nil }
	if kind != "kubernetes" || b.mainCluster() != nil || slices.ContainsFunc(connectionSettings, isGiven) {
		return
	}
	for _, config := range b.config.Clusters {
		if config.Context != "" || config.CurrentContext || config.InCluster {
			b.fail("backend.kubernetes", "no cluster is named %s, so nothing says which one holds the state; "+
				"if you renamed that cluster, "+
				"give it formerName: %[1]s; otherwise set config_path and config_context here", MainCluster)
			return
		}
	}
}

// backendDefaults keeps local state out of cdktf.out, and puts kubernetes state in the stack's own cluster.
func (b *builder) backendDefaults(kind string, kubeconfigs apply.Kubeconfigs) map[string]any {
	given, main := b.config.Backend[kind], b.mainCluster()
	switch {
	case kind == "local":
		return map[string]any{"path": cdk.StateFile(b.name), "workspace_dir": cdk.StateFile(b.name) + ".d"}
	case kind != "kubernetes":
		return nil
	}
	// secret_suffix has no default: another project's stack of the same name would share the state.
	defaults := map[string]any{}
	switch {
	case main == nil || given["config_path"] != nil || given["config_paths"] != nil,
		given["host"] != nil || given["in_cluster_config"] != nil:
	case main.InCluster:
		defaults["in_cluster_config"] = true
	case main.Context != "" || main.CurrentContext:
		defaults["config_context"] = main.Context
		var paths []any
		for _, file := range kubeconfigs.Paths(main.Kubeconfig) {
			paths = append(paths, expr.Plain(file))
		}
		if len(paths) == 1 {
			defaults["config_path"] = paths[0]
		} else {
			defaults["config_paths"] = paths
		}
	}
	return defaults
}

// checkRemoteRun refuses what a run on HCP Terraform's workers would lack: they get only the stack's folder.
func (b *builder) checkRemoteRun() {
	for _, kind := range []string{"cloud", "remote"} {
		if _, isChosen := b.config.Backend[kind]; !isChosen || os.Getenv("TF_FORCE_LOCAL_BACKEND") != "" {
			continue
		}
		for _, u := range cdk.StackOf(b.Stack).Nodes() {
			for _, name := range u.Reads {
				b.fail("backend."+kind, "a remote run would lack %s, which %s reads; "+
					"use a host in place of a kubeconfig and a variable in place of a file or, "+
					"to keep only the state there, set TF_FORCE_LOCAL_BACKEND=1", expr.Plain(name), u.Declared.Label)
			}
		}
	}
}
