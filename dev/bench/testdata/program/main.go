// This program does through the Go API what the benchmark's project files do.
package main

import (
	"flag"
	"fmt"
	"os"

	"github.com/hashicorp/terraform-cdk-go/cdktf"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fluxstack/fluxstack/constructs/cluster"
	"github.com/fluxstack/fluxstack/constructs/flux"
	"github.com/fluxstack/fluxstack/constructs/manifestset"
	"github.com/fluxstack/fluxstack/constructs/policy"
	"github.com/fluxstack/fluxstack/constructs/secret"
	"github.com/fluxstack/fluxstack/constructs/value"
	"github.com/fluxstack/fluxstack/stacks"
)

var (
	source   = flag.String("source", "manifests/", "a path or URL")
	inline   = flag.String("inline", "", "a file to pass as text instead")
	fsRoot   = flag.String("fs", "", "a folder to pass as an fs.FS instead")
	objects  = flag.Int("objects", 0, "how many typed objects to pass instead")
	engine   = flag.String("engine", "", "the engine")
	vars     = flag.Bool("vars", false, "fill in variables")
	keys     = flag.Int("keys", 0, "make only a Secret, of this many keys")
	clusters = flag.Int("clusters", 0, "make only Flux, in this many stacks")
	project  = flag.Bool("project", false, "build fluxstack.yaml instead")
	labelled = flag.Bool("policy", false, "label each object with a policy")
)

func main() {
	flag.Parse()
	stacks.Main(build)
}

func mark(i int) string { return fmt.Sprintf("mark-%06d", i) }

func label(object *unstructured.Unstructured) error {
	return unstructured.SetNestedField(object.Object, "platform", "metadata", "labels", "team")
}

func build(app cdktf.App) error {
	if *project {
		loaded, err := stacks.Load(stacks.FileName)
		if err == nil {
			_, err = loaded.Build(app)
		}
		return err
	}
	if *labelled {
		if err := policy.Add(app, label); err != nil {
			return err
		}
	}
	for i := range max(1, *clusters) {
		stack, err := stacks.New(app, fmt.Sprint("s", i))
		if err != nil {
			return err
		}
		target, err := cluster.New(stack, "main", cluster.Config{Context: fmt.Sprint("bench-", i)})
		switch {
		case err != nil:
		case *clusters > 0:
			_, err = flux.New(stack, "flux", flux.Config{
				Cluster: target, URL: "git@gitlab.com:acme/fleet.git", Path: "clusters/" + mark(i),
			})
		case *keys > 0:
			data := map[string]value.Value{}
			for key := range *keys {
				data[mark(key)] = value.Variable(fmt.Sprint("value_", key))
			}
			_, err = secret.New(stack, "many", secret.Config{Cluster: target, Data: data})
		default:
			err = addSet(stack, target)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func addSet(stack cdktf.TerraformStack, target *cluster.Cluster) error {
	config := manifestset.Config{Cluster: target, Sources: manifestset.Paths(*source), Engine: manifestset.Engine(*engine)}
	switch {
	case *inline != "":
		text, err := os.ReadFile(*inline)
		if err != nil {
			return err
		}
		config.Sources[0] = manifestset.Source{Inline: string(text)}
	case *fsRoot != "":
		config.Sources[0] = manifestset.Source{FS: os.DirFS(*fsRoot)}
	case *objects > 0:
		config.Sources[0] = manifestset.Source{Objects: typedObjects(*objects)}
	case *vars:
		config.Vars = map[string]manifestset.Var{"tier": manifestset.Variable("tier"), "replicas": manifestset.Int(2)}
	}
	_, err := manifestset.New(stack, "apps", config)
	return err
}
