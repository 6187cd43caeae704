// This program is idiomatic cdktf without fluxstack: generated bindings, and one construct an object. It checks
// nothing, and orders only by Namespace and CRD.
package main

import (
	"bufio"
	"errors"
	"flag"
	"io"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/hashicorp/terraform-cdk-go/cdktf"
	"go.yaml.in/yaml/v3"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"

	"example.com/bindings/generated/alekc/kubectl/manifest"
	kubectl "example.com/bindings/generated/alekc/kubectl/provider"
)

type object struct {
	Kind     string
	Metadata struct{ Name, Namespace string }
	Spec     struct{ Names struct{ Kind string } }
	Items    []yaml.Node
	text     string
}

var escape = strings.NewReplacer("${", "$${", "%{", "%%{")

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	withFlux := flag.Bool("flux", false, "add Flux and its deploy key")
	flag.Parse()

	app := cdktf.NewApp(nil)
	stack := cdktf.NewTerraformStack(app, new("s0"))
	kubectl.NewKubectlProvider(stack, new("kubectl"), &kubectl.KubectlProviderConfig{ConfigContext: new("bench")})
	if *withFlux {
		addFlux(stack)
	}

	objects := read("manifests")
	first := map[string]cdktf.ITerraformDependable{}
	for _, o := range objects {
		switch o.Kind {
		case "Namespace":
			first["namespace "+o.Metadata.Name] = add(stack, o)
		case "CustomResourceDefinition":
			first["kind "+o.Spec.Names.Kind] = add(stack, o)
		}
	}
	for _, o := range objects {
		if o.Kind == "Namespace" || o.Kind == "CustomResourceDefinition" {
			continue
		}
		var after []cdktf.ITerraformDependable
		for _, key := range []string{"namespace " + o.Metadata.Namespace, "kind " + o.Kind} {
			if first[key] != nil {
				after = append(after, first[key])
			}
		}
		add(stack, o, after...)
	}
	app.Synth()
}

func add(stack cdktf.TerraformStack, o object, after ...cdktf.ITerraformDependable) manifest.Manifest {
	config := &manifest.ManifestConfig{YamlBody: new(escape.Replace(o.text)), ServerSideApply: true}
	if after != nil {
		config.DependsOn = &after
	}
	return manifest.NewManifest(stack, new(o.Kind+"_"+o.Metadata.Namespace+"_"+o.Metadata.Name), config)
}

func read(dir string) (objects []object) {
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		file := must(os.Open(path))
		defer file.Close()
		for reader := utilyaml.NewYAMLReader(bufio.NewReader(file)); ; {
			document, err := reader.Read()
			if errors.Is(err, io.EOF) {
				return nil
			}
			objects = append(objects, parse(must(document, err))...)
		}
	})
	return must(objects, err)
}

func parse(document []byte) (objects []object) {
	o := object{text: string(document)}
	if err := yaml.Unmarshal(document, &o); err != nil {
		log.Fatal(err)
	}
	for _, item := range o.Items {
		objects = append(objects, parse(must(yaml.Marshal(&item)))...)
	}
	if o.Kind != "" && o.Items == nil {
		return []object{o}
	}
	return objects
}
