package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/yaml"
)

// input fills a trial's folder "manifests". It returns the number of marked objects, which is 0 for YAML
// that was not generated.
type input func(*trial) (marks int)

func apps(count int) input {
	return func(t *trial) int {
		for i, group := range generate(t.size(count)) {
			t.write(fmt.Sprintf("manifests/team-%d.yaml", i), stream(group))
		}
		return t.size(count)
	}
}

func folder(dir string) input {
	return func(t *trial) int {
		check(os.CopyFS(t.path("manifests"), os.DirFS(dir)))
		return 0
	}
}

// readTree returns the content of every file below dir.
func readTree(dir string) (contents [][]byte) {
	check(filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == "terraform.d" {
			return fs.SkipDir
		}
		if err == nil && !entry.IsDir() {
			contents = append(contents, must(os.ReadFile(path)))
		}
		return err
	}))
	return contents
}

// objects reads the input with none of fluxstack's code, so that it can judge fluxstack.
func (t *trial) objects() []*unstructured.Unstructured {
	return parse(readTree(t.path("manifests"))...)
}

// parse opens lists, and skips empty documents.
func parse(texts ...[]byte) (objects []*unstructured.Unstructured) {
	for _, text := range texts {
		reader := utilyaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(text)))
		for {
			document, err := reader.Read()
			if errors.Is(err, io.EOF) {
				break
			}
			check(err)
			object := &unstructured.Unstructured{}
			check(utilyaml.Unmarshal(document, &object.Object))
			if object.IsList() {
				check(object.EachListItem(func(item runtime.Object) error {
					objects = append(objects, item.(*unstructured.Unstructured))
					return nil
				}))
			} else if object.Object != nil {
				objects = append(objects, object)
			}
		}
	}
	return objects
}

// writePhases writes first.yaml, with the Namespaces and CRDs, and rest.yaml, as a careful user would by hand.
func (t *trial) writePhases() {
	phases := map[string][]string{"first.yaml": nil, "rest.yaml": nil}
	for _, object := range t.objects() {
		name := "rest.yaml"
		if kind := object.GetKind(); kind == "Namespace" || kind == "CustomResourceDefinition" {
			name = "first.yaml"
		}
		phases[name] = append(phases[name], string(must(yaml.Marshal(object.Object))))
	}
	for name, documents := range phases {
		t.write(name, stream(documents))
	}
}
