package reconcile

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/provider/helmstore"
	"github.com/fluxstack/fluxstack/internal/provider/wire"
)

// helm does to a cluster what Helm does for one release, under a field manager.
type helm struct {
	*testCluster
	manager, name string
}

func (c *testCluster) helm(manager, release string) helm { return helm{c, manager, release} }

// revision is what an install or upgrade is given, and how it ends.
type revision struct {
	objects []kube.Map
	config  map[string]any
	// status is deployed if it is empty. Any other leaves the objects that the chart has dropped.
	status string
	// adopts takes objects that lack the release's marks.
	adopts bool
}

func chartOf(names ...string) revision {
	var r revision
	for _, name := range names {
		r.objects = append(r.objects, manifest(name, "data: {from: chart}"))
	}
	return r
}

func (r revision) ending(status string) revision {
	r.status = status
	return r
}

func nameIn(body kube.Map) string {
	return nameOf(body.String("kind"), body.String("metadata", "namespace"), body.String("metadata", "name"))
}

func (h helm) secretName(number int) string {
	id := wire.ReleaseID(h.name)
	return nameOf("Secret", id.Namespace, fmt.Sprintf("sh.helm.release.v1.%s.v%d", id.Name, number))
}

func (h helm) count() (revisions int) {
	for h.get(h.secretName(revisions+1)) != nil {
		revisions++
	}
	return revisions
}

func (h helm) label(key string) string {
	return h.get(h.secretName(h.count())).String("metadata", "labels", key)
}

func (h helm) content(number int) helmstore.Content {
	content, err := helmstore.Decode(h.live(h.secretName(number)))
	testkit.OK(h.t, err)
	return content
}

func (h helm) listed(number int) []kube.Map {
	objects, err := h.content(number).Objects()
	testkit.OK(h.t, err)
	return objects
}

const chartNotes = "Log in with the password from the values."

func (h helm) tryUpgrade(r revision) error {
	var documents []string
	for _, body := range r.objects {
		live := h.live(nameIn(body))
		if live.Object != nil && ownersOf(live).Release != h.name && !r.adopts {
			return fmt.Errorf("helm: %s exists, and is not the release's", nameIn(body))
		}
		documents = append(documents, compact(body)+"\n")
	}
	previous := h.count()
	h.store(previous+1, r, strings.Join(documents, "---\n"))
	for _, body := range r.objects {
		h.do(write{name: nameIn(body), manager: h.manager, body: chartObject{body: body}.withMarks(helmMarks(h.name)).body})
	}
	if r.status != "" {
		return nil
	}
	for number := previous; number > 0; number-- {
		if h.get(h.secretName(number)).String("metadata", "labels", "status") == helmstore.Deployed {
			h.supersede(number, r)
		}
	}
	return nil
}

func (h helm) upgrade(r revision) helm {
	h.t.Helper()
	testkit.OK(h.t, h.tryUpgrade(r))
	return h
}

func (h helm) store(number int, r revision, manifestText string) {
	labels := map[string]any{}
	maps.Copy(labels, h.get(h.secretName(number-1)).Map("metadata", "labels"))
	status := r.status
	if status == "" {
		status = helmstore.Deployed
	}
	labels["owner"], labels["name"] = "helm", wire.ReleaseID(h.name).Name
	labels["version"], labels["status"] = strconv.Itoa(number), status
	info := kube.Map{"status": status, "notes": chartNotes, "first_deployed": time.Now().Format(time.RFC3339)}
	var zipped bytes.Buffer
	writer := gzip.NewWriter(&zipped)
	_, _ = writer.Write([]byte(compact(kube.Map{"manifest": manifestText, "config": r.config, "info": info})))
	_ = writer.Close()
	h.put(h.manager, h.secretName(number), fmt.Sprintf("metadata: {labels: %s}, data: {release: %q}",
		compact(labels), encoded(encoded(zipped.String()))))
}

// supersede deletes what a revision lists and the next lacks, whoever has it by then, unless the object says keep.
func (h helm) supersede(number int, next revision) {
	for _, body := range h.listed(number) {
		name := nameIn(body)
		isListed := slices.ContainsFunc(next.objects, func(o kube.Map) bool { return nameIn(o) == name })
		if !isListed && h.annotation(name, resourcePolicy) != "keep" {
			h.remove(name)
		}
	}
	h.put(h.manager, h.secretName(number), "metadata: {labels: {status: superseded}}")
}

// uninstall looks for the policy in the manifest, and not on the object.
func (h helm) uninstall() {
	for _, body := range h.listed(h.count()) {
		if body.String("metadata", "annotations", resourcePolicy) != "keep" {
			h.remove(nameIn(body))
		}
	}
	for number := h.count(); number > 0; number-- {
		h.remove(h.secretName(number))
	}
}

// testRelease is a helm_release, with our resources before and after it.
type testRelease struct {
	helm
	stack    *testStack
	chart    revision
	settings kube.Map

	before *Preparation
	after  *Inspection
	// inState says that Terraform has the helm_release.
	inState  bool
	upgrades bool
}

// release declares a release, or gives it another chart.
func (s *testStack) release(name string, chart revision) *testRelease {
	if s.releases[name] == nil {
		s.releases[name] = &testRelease{helm: s.helm(helmManager+"_v3", name), stack: s}
	}
	digest := wire.Digest([]byte(compact(chart.objects)))[:16]
	s.file.Releases[name] = &wire.Release{Digest: digest, Timeout: shortTimeout}
	r := s.releases[name]
	r.chart, r.settings = chart, kube.Map{"skip_crds": true, "values": []any{"# " + digest}}
	return r
}

func (r *testRelease) declared() *wire.Release { return r.stack.file.Releases[r.name] }

func (r *testRelease) drop() { delete(r.stack.file.Releases, r.name) }

func (r *testRelease) inputs() ReleaseInputs {
	return ReleaseInputs{Inputs: r.stack.inputs(), Settings: r.settings}
}

func (r *testRelease) refresh(in *run) {
	if r.before != nil {
		in.step(func() (failures []Failure) {
			*r.before, failures = in.RefreshPreparation(r.t.Context(), r.name, *r.before)
			return failures
		})
	}
	if r.after != nil {
		in.step(func() (failures []Failure) {
			*r.after, failures = in.RefreshInspection(r.t.Context(), r.name, *r.after)
			return failures
		})
	}
}

func (r *testRelease) plan(in *run) {
	ctx := r.t.Context()
	if r.declared() == nil {
		if r.after != nil {
			in.step(func() []Failure { return in.RefuseUninstall(ctx, r.name, *r.after) })
		}
		return
	}
	in.step(func() []Failure {
		intent, failures := in.PlanRelease(ctx, r.name, r.before, r.inputs())
		r.upgrades = intent.Upgrades
		return failures
	})
	in.step(func() []Failure { return in.PlanInspection(ctx, r.name, r.after, r.upgrades) })
	r.stack.changes = r.stack.changes || r.upgrades || r.after == nil || r.after.Due != ""
}

func (r *testRelease) prepare(in *run) {
	in.step(func() []Failure {
		now, failures := in.PrepareRelease(r.t.Context(), r.name, r.before, r.inputs(), r.upgrades)
		if failures == nil {
			r.before = &now
		}
		return failures
	})
}

var errHelmFailed = errors.New("helm failed")

func (r *testRelease) install(in *run) {
	in.step(func() []Failure {
		r.chart.adopts = r.declared().Adopt
		err := r.tryUpgrade(r.chart)
		if err == nil && r.chart.status != "" {
			err = errHelmFailed
		}
		r.inState = r.inState || err == nil
		return failing(err)
	})
}

func (r *testRelease) inspect(in *run) {
	in.step(func() (failures []Failure) {
		if r.after == nil {
			r.after = &Inspection{}
		}
		*r.after, failures = in.InspectRelease(r.t.Context(), r.name, *r.after, r.stack.inputs())
		return failures
	})
}

func (r *testRelease) apply(in *run) {
	if r.upgrades || r.before == nil {
		r.prepare(in)
	}
	if r.upgrades {
		r.install(in)
	}
	if r.upgrades || r.after == nil || r.after.Due != "" {
		r.inspect(in)
	}
}

func (r *testRelease) destroy(in *run) {
	ctx := r.t.Context()
	if r.after != nil {
		in.step(func() []Failure { return in.PrepareUninstall(ctx, r.name, *r.after) })
	}
	// Synthesis has Terraform forget a helm_release that is declared elsewhere.
	if in.err == nil && r.inState && !in.isDeclaredElsewhere(r.name) {
		r.uninstall()
	}
	if r.before != nil {
		in.step(func() []Failure { return in.Disown(ctx, r.name, *r.before) })
	}
	if in.err == nil {
		delete(r.stack.releases, r.name)
	}
}
