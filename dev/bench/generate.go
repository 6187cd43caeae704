package main

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
)

// namespaces is how many the apps are spread over, and so how many stacks a split makes.
const namespaces = 4

// Each generated thing carries a mark of its own, by which it can be counted in any engine's output.
const markFormat = "mark-%06d"

var markPattern = regexp.MustCompile(`mark-\d{6}`)

// An app's objects, each after those that it uses. They take the metadata, the name and a random number.
var appTemplates = []string{
	"apiVersion: v1\nkind: ServiceAccount\n%[1]sautomountServiceAccountToken: false\n",
	"apiVersion: v1\nkind: ConfigMap\n%[1]sdata:\n  LOG_LEVEL: info\n  CACHE_SIZE: \"%[3]d\"\n  SELF_URL: http://%[2]s\n",
	"apiVersion: v1\nkind: Service\n%[1]sspec:\n  selector:\n    app: %[2]s\n" +
		"  ports:\n  - name: http\n    port: 80\n    targetPort: http\n",
	`apiVersion: apps/v1
kind: Deployment
%[1]sspec:
  replicas: 2
  selector:
    matchLabels:
      app: %[2]s
  template:
    metadata:
      labels:
        app: %[2]s
    spec:
      serviceAccountName: %[2]s
      containers:
      - name: app
        image: example.com/%[2]s:1.%[3]d.0
        ports:
        - name: http
          containerPort: 8080
        envFrom:
        - configMapRef:
            name: %[2]s
`,
}

// generate returns count marked objects, the same on every call, in one group for each namespace. A group
// starts with its Namespace, which is not counted.
func generate(count int) (groups [][]string) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range count {
		app := i / len(appTemplates)
		group := app % namespaces
		if group == len(groups) {
			namespace := fmt.Sprintf("apiVersion: v1\nkind: Namespace\nmetadata:\n  name: team-%d\n", group)
			groups = append(groups, []string{namespace})
		}
		name := fmt.Sprintf("app-%d", app)
		metadata := fmt.Sprintf("metadata:\n  name: %s\n  namespace: team-%d\n"+
			"  labels:\n    tier: web\n    mark: "+markFormat+"\n", name, group, i)
		document := fmt.Sprintf(appTemplates[i%len(appTemplates)], metadata, name, random.IntN(1000))
		groups[group] = append(groups[group], document)
	}
	return groups
}

func stream(documents []string) string { return strings.Join(documents, "\n---\n") }

func countMarks(texts ...[]byte) int {
	seen := map[string]bool{}
	for _, text := range texts {
		for _, mark := range markPattern.FindAll(text, -1) {
			seen[string(mark)] = true
		}
	}
	return len(seen)
}
