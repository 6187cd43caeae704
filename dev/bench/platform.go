package main

import (
	"fmt"
	"strings"
)

// fromProject has the Go program load the project file.
var fromProject = []string{"-project"}

// platformFeatures are those that change or check objects after they are read.
var platformFeatures = []feature{
	{name: "chart", small: 10, large: 10_000, prepare: func(t *trial, count int) (stacks, args []string) {
		t.write("chart/Chart.yaml", "{apiVersion: v2, name: apps, version: 1.0.0}")
		for i, group := range generate(count) {
			template := strings.ReplaceAll(stream(group), "tier: web", "tier: {{ .Values.tier | quote }}")
			t.write(fmt.Sprintf("chart/templates/team-%d.yaml", i), template)
		}
		return fromSource("{chart: {chart: ./chart, values: {tier: web}}}", ""), fromProject
	}},
	{name: "patches", small: 10, large: 10_000, prepare: func(t *trial, count int) (stacks, args []string) {
		apps(count)(t)
		return fromSource("manifests/", "images: {example.com: mirror.example.com}, patches: ["+
			"{match: {kind: Deployment}, patch: {spec: {template: {spec: {containers: [{name: app, tty: true}]}}}}}, "+
			"{match: {kind: Service}, patch: [{op: replace, path: /spec/ports/0/port, value: 81}]}]"), fromProject
	}},
	{name: "validation", small: 10, large: 10_000, prepare: func(t *trial, count int) (stacks, args []string) {
		documents := []string{queueDefinition}
		for i := range count {
			documents = append(documents, fmt.Sprintf(queueFormat, i))
		}
		t.write("manifests/all.yaml", stream(documents))
		return fromSource("manifests/", ""), nil
	}},
	{name: "policy", small: 10, large: 10_000, prepare: func(t *trial, count int) (stacks, args []string) {
		apps(count)(t)
		return []string{anyCluster + ", labels: {team: platform}, " + allObjects}, []string{"-policy"}
	}},
	{name: "parameters", small: 1, large: 200, prepare: func(t *trial, count int) (stacks, args []string) {
		t.write("manifests/all.yaml", strings.NewReplacer("mark-", "app-", "tier: web", "tier: ${tier}").Replace(oneStream(20)))
		t.defaults = `{cluster: {context: "${name}"}, backend: {s3: {key: "${name}"}}, ` + fmt.Sprintf(fluxFormat, "edge") +
			`, manifests: {apps: {sources: [manifests/], vars: {tier: "${name}"}}}}`
		for i := range count {
			stacks = append(stacks, fmt.Sprintf("parameters: {name: "+markFormat+"}", i))
		}
		return stacks, fromProject
	}},
}

const queueFormat = `apiVersion: example.com/v1
kind: Queue
metadata:
  name: ` + markFormat + `
spec:
  consumers: {min: 1, max: 5}
  topics: [orders, returns]
`

const queueDefinition = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: queues.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Queue, plural: queues}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            required: [topics]
            properties:
              durable: {type: boolean, default: true}
              topics: {type: array, x-kubernetes-list-type: set, items: {type: string, pattern: "^[a-z]+$"}}
              consumers:
                type: object
                properties: {min: {type: integer}, max: {type: integer}}
                x-kubernetes-validations: [{rule: self.min <= self.max}]
`
