// Package chart finds a Helm chart as helm_release does, and reads its crds/ folders, which Helm never upgrades.
package chart

import (
	"context"
	"fmt"

	helmchart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"sigs.k8s.io/yaml"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/internal/input/helmtext"
)

// CRDs returns the objects in the crds/ folders that Helm would install for these values: the chart's own, and those
// of its enabled subcharts. Each of values is a YAML document; later ones win.
func CRDs(ctx context.Context, source Source, values []string) ([]kube.Map, error) {
	type result struct {
		objects []kube.Map
		err     error
	}
	// Helm's downloads take no context, so a cancelled one is left to end by itself.
	done := make(chan result, 1)
	go func() {
		objects, err := readCRDs(source, values)
		done <- result{objects, err}
	}()
	select {
	case <-ctx.Done():
		return nil, fmt.Errorf("chart %s: %w", source, ctx.Err())
	case r := <-done:
		if r.err != nil {
			return nil, fmt.Errorf("chart %s: %s", source, helmtext.WithoutLogins(r.err.Error()))
		}
		return r.objects, nil
	}
}

func readCRDs(source Source, documents []string) ([]kube.Map, error) {
	values, err := mergeValues(documents)
	if err != nil {
		return nil, err
	}
	chart, err := source.load()
	if err != nil {
		return nil, err
	}
	// This drops the subcharts that the values disable.
	if err := chartutil.ProcessDependencies(chart, values); err != nil {
		return nil, err
	}
	return distinctObjects(chart.CRDObjects())
}

func mergeValues(documents []string) (map[string]any, error) {
	merged := map[string]any{}
	for i, document := range documents {
		var values map[string]any
		// The parser's error may quote a value, and values may be secret.
		if yaml.Unmarshal([]byte(document), &values) != nil {
			return nil, fmt.Errorf("document %d of its values is not a YAML map", i+1)
		}
		merged = loader.MergeMaps(merged, values)
	}
	return merged, nil
}

// distinctObjects keeps the first copy of each object, since Helm skips one that already exists.
func distinctObjects(files []helmchart.CRD) ([]kube.Map, error) {
	var distinct []kube.Map
	seen := map[kube.ID]bool{}
	for _, file := range files {
		objects, err := helmtext.Objects(file.File.Data)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file.Filename, err)
		}
		for _, object := range objects {
			id := kube.NewObject(object, problem.Position{}).ID
			if id.Kind == "" || id.Name == "" || object.String("apiVersion") == "" {
				return nil, fmt.Errorf("%s: an object lacks apiVersion, kind or metadata.name", file.Filename)
			}
			if !seen[id] {
				seen[id] = true
				distinct = append(distinct, object)
			}
		}
	}
	return distinct, nil
}
