//go:build cluster

package e2e

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/fluxstack/fluxstack/dev/lab/kube"
)

// wanderer changes a stack and its cluster at random.
type wanderer struct {
	*project
	random      *rand.Rand
	proxy       *kube.Proxy
	clusterLine string
	// declared holds each object's version and set, by "KIND NAME".
	declared map[string]declaration
	// late says whether the second set waits for a release, which puts it in a group of its own.
	late bool
	uids map[string]string
}

type declaration struct{ version, set int }

var wanderedKinds = []string{"configmap", "secret", "service", "deployment"}

func wanderedYAML(object string, version int) string {
	kind, name, _ := strings.Cut(object, " ")
	// Odd versions have a field that even ones must lose again.
	odd := func(text string) string { return strings.Repeat(text, version%2) }
	switch kind {
	case "secret":
		return fmt.Sprintf("apiVersion: v1\nkind: Secret\nmetadata: {name: %s}\nstringData: {%s value: secret-%d}", name,
			odd("odd: field,"), version)
	case "service":
		return fmt.Sprintf("apiVersion: v1\nkind: Service\nmetadata: {name: %s}\nspec: {selector: {app: %[1]s}, ports: [%s{name: web, port: %d}]}",
			name, odd("{name: odd, port: 1}, "), 80+version)
	case "deployment":
		return workloadYAML("Deployment", name, strconv.Itoa(version), "", odd("env: [{name: ODD, value: field}],"))
	}
	return strings.Replace(configMapYAML(name, strconv.Itoa(version)), "\ndata: {", "\ndata: {"+odd("odd: field, "), 1)
}

func (w *wanderer) anyObject() string {
	return fmt.Sprintf("%s n%d", wanderedKinds[w.random.IntN(len(wanderedKinds))], w.random.IntN(3))
}

func (w *wanderer) changeConfig() {
	for range 4 {
		object := w.anyObject()
		if _, isDeclared := w.declared[object]; isDeclared && w.random.IntN(3) == 0 {
			delete(w.declared, object)
		} else {
			w.declared[object] = declaration{version: w.random.IntN(10), set: w.random.IntN(2)}
		}
	}
	w.late = w.random.IntN(2) == 0
	sets := [][]string{{configMapYAML("anchor-0", "")}, {configMapYAML("anchor-1", "")}}
	for _, object := range slices.Sorted(maps.Keys(w.declared)) {
		set := w.declared[object].set
		sets[set] = append(sets[set], wanderedYAML(object, w.declared[object].version))
	}
	w.write("sets/0.yaml", inOneFile(sets[0]...))
	w.write("sets/1.yaml", inOneFile(sets[1]...))
	waitsFor := ""
	if w.late {
		waitsFor = "releases.base"
	}
	w.synth(`%sreleases:
  base: {chart: chart}
manifests:
  first: {sources: [sets/0.yaml]}
  second: {sources: [sets/1.yaml], dependsOn: [%s]}`, w.clusterLine, waitsFor)
}

var handEdits = map[string]string{
	"configmap":  `{"data":{"value":"edited"}}`,
	"secret":     `{"stringData":{"value":"edited"}}`,
	"service":    `{"spec":{"selector":{"track":"edited"}}}`,
	"deployment": `{"spec":{"template":{"spec":{"containers":[{"name":"app","image":"app:edited"}]}}}}`,
}

func (w *wanderer) editByHand() {
	for range 3 {
		object := w.anyObject()
		kind, name, _ := strings.Cut(object, " ")
		switch {
		case w.uids[object] == "":
		case w.random.IntN(4) == 0:
			w.kubectl("delete", kind, name)
			delete(w.uids, object)
		default:
			w.kubectl("patch", kind, name, "-p", handEdits[kind])
		}
	}
}

// interrupt signals an apply at one of its first writes, if it makes that many.
func (w *wanderer) interrupt() {
	signal := []func(*os.Process) error{pressCtrlC, (*os.Process).Kill}[w.random.IntN(2)]
	var writesLeft atomic.Int64
	writesLeft.Store(1 + w.random.Int64N(4))
	apply := w.terraform.Command(w.ctx(), "apply", "-no-color", "-auto-approve")
	w.ok(apply.Start())
	w.proxy.Intercept(func(_ http.ResponseWriter, r *http.Request) bool {
		if r.Method != http.MethodGet && !r.URL.Query().Has("dryRun") && writesLeft.Add(-1) == 0 {
			_ = signal(apply.Process)
		}
		return false
	})
	_ = apply.Wait()
	w.proxy.Intercept(nil)
}

func (w *wanderer) check() {
	w.Helper()
	live := map[string]string{}
	const row = `{range .items[*]}{.kind} {.metadata.name} {.metadata.uid}{"\n"}{end}`
	for line := range strings.Lines(strings.ToLower(w.kubectl("get", strings.Join(wanderedKinds, ","), "-o", "jsonpath="+row))) {
		if fields := strings.Fields(line); len(fields[1]) == len("n0") {
			live[fields[0]+" "+fields[1]] = fields[2]
		}
	}
	if got, want := slices.Sorted(maps.Keys(live)), slices.Sorted(maps.Keys(w.declared)); !slices.Equal(got, want) {
		w.Fatalf("the cluster has %v, want %v", got, want)
	}
	for object, uid := range live {
		if cmp.Or(w.uids[object], uid) != uid {
			w.Fatalf("%s was deleted and made again", object)
		}
		// kubectl would not remove a field of ours, so its diff cannot show one that is left over.
		content := fmt.Sprint(w.field(object, "data"), w.field(object, "spec"))
		if hasOdd := strings.Contains(strings.ToLower(content), "odd"); hasOdd != (w.declared[object].version%2 == 1) {
			w.Fatalf("%s in version %d is %s", object, w.declared[object].version, content)
		}
	}
	w.uids = live
	w.expectMatchesKubectl("-f", "sets")
	w.expectNoChanges()
}

// FLUXSTACK_SEED takes another walk.
func TestRandomChangesEditsAndInterruptionsAlwaysConverge(t *testing.T) {
	seed := must(strconv.ParseUint(cmp.Or(os.Getenv("FLUXSTACK_SEED"), "1"), 10, 64))
	onEither(t, func(p *project) {
		p.runWorkloads()
		p.write("chart/Chart.yaml", "apiVersion: v2\nname: base\nversion: 1.0.0")
		w := &wanderer{project: p, random: rand.New(rand.NewPCG(seed, uint64(len(p.cli)))), declared: map[string]declaration{}}
		w.proxy, w.clusterLine = p.throughProxy()
		for round := range 12 {
			p.Logf("seed %d, round %d", seed, round)
			if round == 0 || w.random.IntN(4) > 0 {
				w.changeConfig()
			}
			w.editByHand()
			if round > 0 && w.random.IntN(2) == 0 {
				w.interrupt()
			}
			w.apply()
			w.check()
		}
		w.destroy()
		w.expectGone(slices.Collect(maps.Keys(w.declared))...)
	})
}
