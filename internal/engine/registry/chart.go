package registry

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/jsondata"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/internal/engine"
	"github.com/fluxstack/fluxstack/internal/tfdoc"
)

const (
	// Helm loads no file over 5 MiB.
	chartFileBytes = 2 << 20
	// Helm needs the last release for its three-way merge, and the one before to recover from a failure.
	releaseHistory = 2
	defaultTimeout = 10 * time.Minute
	keepPolicy     = "helm.sh/resource-policy"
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

// Item is an object as Helm gets it.
type Item struct {
	*engine.Object
	JSON string
	// Stays says that Helm will not delete it.
	Stays bool
}

// NewItem encodes an object. With handOver, Helm leaves it behind even if it is not kept.
func NewItem(o *engine.Object, handOver bool) Item {
	body := o.Body
	if o.Kept() || handOver {
		body = body.With("keep", "metadata", "annotations", keepPolicy)
	}
	stays := body.String("metadata", "annotations", keepPolicy) == "keep"
	return Item{Object: o, JSON: expr.JSON(map[string]any(body)), Stays: stays}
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

// Chart writes a chart of objects, and returns a block that installs it. They go in a subchart, because Helm stores a
// copy of the top chart's files in the release, which may hold only 1 MiB.
func (s *Shared) Chart(label string, items []Item) *tf.HelmRelease {
	folder := label + "/charts/objects"
	s.Out.AddChart(folder, "objects", map[string]string{"templates/objects.yaml": objectsTemplate})
	block := &tf.HelmRelease{
		Chart: s.Out.AddChart(label, "fluxstack", nil), Version: apply.ChartVersion,
		Namespace: s.RecordNamespace, TakeOwnership: true, SkipValidation: true, MaxHistory: releaseHistory,
	}
	checksum := sha256.New()
	var batch []string
	var deferred []any
	timeout, batchBytes, fileCount := time.Duration(0), 0, 0
	for i, it := range items {
		timeout = max(timeout, it.Timeout)
		s.checkItem(it.Object)
		if expr.Deferred(it.JSON) {
			deferred = append(deferred, list([]string{it.JSON}, it.Stays))
		} else {
			batch = append(batch, it.JSON)
			batchBytes += len(it.JSON)
		}
		if batch != nil && (i == len(items)-1 || batchBytes > chartFileBytes || items[i+1].Stays != it.Stays) {
			content := []byte(list(batch, it.Stays))
			checksum.Write(content)
			name := fmt.Sprintf("charts/%s/%05d.json", folder, fileCount)
			s.Out.AddFile(name, tfdoc.File{Content: content, Secret: it.HoldsValues()})
			batch, batchBytes, fileCount = nil, 0, fileCount+1
		}
	}
	// The provider does not look at a chart's files, so their checksum is what changes the plan.
	values := map[string]any{"checksum": fmt.Sprintf("%x", checksum.Sum(nil)[:12])}
	if deferred != nil {
		values["objects"] = map[string]any{"deferred": deferred}
		block.HideValues = 1
	}
	block.Values = []string{expr.JSON(values)}
	block.Timeout = int(cmp.Or(timeout, defaultTimeout).Seconds())
	return block
}

func (s *Shared) checkItem(o *engine.Object) {
	if hasOwnWait(o) {
		s.Out.Refuse(o, "Helm applies this object, and cannot wait for conditions or fields; use engine: kubectl or native")
	}
	if o == s.namespace {
		s.Out.Refuse(o, "is the cluster's recordNamespace, which Helm needs before it can apply anything; "+
			"put it in a set of engine native or kubectl")
	}
}

// AddRelease adds the resource for a block from Chart.
func (s *Shared) AddRelease(label string, block *tf.HelmRelease, after ...*tf.Resource) *tf.Resource {
	r := s.Out.Add(label, block, after...)
	if block.Namespace == s.RecordNamespace {
		s.afterRecordNamespace(r)
	}
	return r
}

// OwnRelease applies one object through a release of its own.
func (s *Shared) OwnRelease(o *engine.Object) engine.Placed {
	if o.HoldsValues() && (o.MoreData != "" || jsondata.AnyString(map[string]any(o.Body), expr.Deferred)) {
		s.Out.Refuse(o, "a Secret with Terraform variables or tokens cannot be adopted, as their values would land in state; "+
			"delete the live Secret instead")
	}
	label := o.Label(s.Name)
	block := s.Chart(label, []Item{NewItem(o, false)})
	block.Name, block.UpgradeInstall = OwnReleaseName(o), true
	if o.Namespace != "" {
		block.Namespace = o.Namespace
	} else {
		block.Lifecycle = &tf.Lifecycle{IgnoreChanges: []string{"namespace"}}
	}
	block.Wait = o.GroupKind == kube.Definition || o.GroupKind == kube.Namespace
	if o.DeletesItself() {
		// A changed Job is a new release, which runs again.
		block.Name += "-" + expr.Digest(expr.JSON(map[string]any(o.Body)), 8)
		block.Wait, block.WaitForJobs = o.Awaited, o.Awaited
	}
	return engine.Placed{Resource: s.AddRelease(label, block)}
}

// MayHaveOwnRelease reports whether some registry engine may have applied an object through OwnRelease.
func MayHaveOwnRelease(o *engine.Object) bool {
	return o.Keep || o.HoldsOthers() || o.GroupKind == kube.Secret || o.GroupKind == kube.Job || o.GroupKind == kube.Pod
}

// OwnReleaseName is, for a self-deleting Job, only the start of the name.
func OwnReleaseName(o *engine.Object) string {
	name, digest := o.Name, o.Digest("")
	if o.DeletesItself() {
		name = name[:min(len(name), 30)]
	}
	return apply.ReleaseName(o.Kind, name, fmt.Sprintf("%x", digest[:3]))
}
