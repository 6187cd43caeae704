package engine

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/jsondata"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/internal/tfdoc"
)

const (
	// Helm loads no file over 5 MiB.
	chartFileBytes = 2 << 20
	// Helm needs the last release for its three-way merge, and the one before to recover from a failure.
	releaseHistory = 2
	defaultTimeout = 10 * time.Minute
)

// objectsTemplate prints files and values as they are, so nothing in them needs escaping.
const objectsTemplate = `{{- range $path, $_ := .Files.Glob "*.json" }}
---
{{ $.Files.Get $path }}
{{- end }}
{{- range .Values.deferred }}
---
{{ . }}
{{- end }}
`

// item is an object as Helm gets it.
type item struct {
	*Object
	json string
	keep bool
}

func newItem(o *Object) item {
	body, keep := o.Body, o.Kept() || o.Options.HandOver && o.route() == viaBundle
	if keep {
		body = body.With("keep", "metadata", "annotations", "helm.sh/resource-policy")
	}
	return item{Object: o, json: expr.JSON(map[string]any(body)), keep: keep || o.Annotation("helm.sh/resource-policy") == "keep"}
}

// list wraps objects in a List. Helm then neither reorders them nor takes any for a hook. When it uninstalls,
// it looks for the keep policy on the List.
func list(objects []string, keep bool) string {
	policy := ""
	if keep {
		policy = `"metadata":{"annotations":{"helm.sh/resource-policy":"keep"}},`
	}
	return `{"apiVersion":"v1","kind":"List",` + policy + `"items":[` + "\n" + strings.Join(objects, ",\n") + "\n]}\n"
}

// release writes a chart of objects. They go in a subchart, because Helm stores a copy of the top chart's
// files in the release, which may hold only 1 MiB.
func (p *placement) release(label string, items []item) *tf.HelmRelease {
	folder := label + "/charts/objects"
	p.document.AddChart(folder, "objects", map[string]string{"templates/objects.yaml": objectsTemplate})
	block := &tf.HelmRelease{
		Chart: p.document.AddChart(label, "fluxstack", nil), Version: apply.ChartVersion,
		Namespace: p.RecordNamespace, TakeOwnership: true, SkipValidation: true, MaxHistory: releaseHistory,
	}
	checksum := sha256.New()
	var batch []string
	var deferred []any
	timeout, batchBytes, fileCount := time.Duration(0), 0, 0
	for i, it := range items {
		timeout = max(timeout, it.Timeout)
		if it.hasOwnWait() {
			p.refuse(it.Object, "Helm applies this object, and cannot wait for conditions or fields; use engine: kubectl or native")
		}
		if expr.Deferred(it.json) {
			deferred = append(deferred, list([]string{it.json}, it.keep))
		} else {
			batch, batchBytes = append(batch, it.json), batchBytes+len(it.json)
		}
		if last := i == len(items)-1; batch != nil && (last || batchBytes > chartFileBytes || items[i+1].keep != it.keep) {
			content := []byte(list(batch, it.keep))
			checksum.Write(content)
			p.document.AddFile(fmt.Sprintf("charts/%s/%05d.json", folder, fileCount), tfdoc.File{Content: content, Secret: it.holdsValues()})
			batch, batchBytes, fileCount = nil, 0, fileCount+1
		}
	}
	// The provider does not look at a chart's files, so their checksum is what changes the plan.
	values := map[string]any{"checksum": fmt.Sprintf("%x", checksum.Sum(nil)[:12])}
	if deferred != nil {
		values["objects"], block.HideValues = map[string]any{"deferred": deferred}, 1
	}
	block.Values = []string{expr.JSON(values)}
	if timeout == 0 {
		timeout = defaultTimeout
	}
	block.Timeout = int(timeout.Seconds())
	return block
}

// ownRelease applies one object through a release of its own.
func (p *placement) ownRelease(o *Object) *tf.HelmRelease {
	if o.holdsValues() && jsondata.AnyString(map[string]any(o.Body), expr.Deferred) {
		p.refuse(o, "a Secret with Terraform variables or tokens cannot be adopted, as their values would land in state; delete the live Secret instead")
	}
	if o.GroupKind == kube.Secret && blankKeys(o) != nil && !o.Keep {
		p.refuse(o, "has empty keys, whose later values engine kubernetes would copy to state or blank again; "+
			"use engine: native, or give it a rule with leaveFields for its data or stringData")
	}
	block := p.release(o.Label(p.Cluster), []item{newItem(o)})
	block.Name, block.UpgradeInstall = ownReleaseName(o), true
	if o.Namespace != "" {
		block.Namespace = o.Namespace
	} else {
		block.Lifecycle = &tf.Lifecycle{IgnoreChanges: []string{"namespace"}}
	}
	block.Wait = o.GroupKind == kube.Definition || o.GroupKind == kube.Namespace
	if o.deletesItself() {
		block.Name = runReleaseName(o)
		block.Wait, block.WaitForJobs = o.awaited, o.awaited
	}
	return block
}

// ownReleaseName is, for a self-deleting Job, only the start of the name.
func ownReleaseName(o *Object) string {
	name, digest := o.Name, o.Digest("")
	if o.deletesItself() {
		name = name[:min(len(name), 30)]
	}
	return apply.ReleaseName(o.Kind, name, fmt.Sprintf("%x", digest[:3]))
}

// runReleaseName makes a changed Job a new release, which runs again.
func runReleaseName(o *Object) string {
	return ownReleaseName(o) + "-" + expr.Digest(expr.JSON(map[string]any(o.Body)), 8)
}
