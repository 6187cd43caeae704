//go:build cluster

package e2e

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/fluxstack/fluxstack/dev/lab/kube"
)

func TestEveryFailureIsReportedAndHoldsBackOnlyWhatWaitsForIt(t *testing.T) {
	onEither(t, func(p *project) {
		p.runWorkloads()
		p.kubectlApply(configMapYAML("adopted", "before"))
		waiting := strings.Replace(configMapYAML("waiting", "1"), "name: waiting",
			"name: waiting, annotations: {config.kubernetes.io/depends-on: batch/namespaces/default/Job/broken}", 1)
		stalling := func(image string) string {
			return workloadYAML("Deployment", "web", image, "progressDeadlineSeconds: 2,", "")
		}
		p.declare("", configMapYAML("adopted", "after"), configMapYAML("dropped", "1"), jobYAML("broken", "crash", ""),
			stalling("missing"), waiting)
		failures := []string{
			"Job default/broken: the Job has failed", "BackoffLimitExceeded", "exited with code 1",
			"Deployment default/web: it has stalled", "ProgressDeadlineExceeded",
			"container app is waiting: ImagePullBackOff", "Last event:",
		}
		p.applyFailsWith(failures...)
		p.expectField("configmap adopted", "after", "data", "value")
		p.expectGone("configmap waiting")

		// The resource is tainted now, so each retry replaces it.
		same := p.watch("configmap adopted", "deployment web", "job broken")
		p.declare("", configMapYAML("adopted", "after"), jobYAML("broken", "crash", ""), stalling("missing"), waiting)
		p.applyFailsWith(append(failures, "To run it again, delete it")...)
		same()

		same = p.watch("configmap adopted", "deployment web")
		p.declare("rules: [{match: {kind: Job}, replace: true}],", configMapYAML("adopted", "after"),
			jobYAML("broken", "1", ""), stalling("1"), waiting)
		p.get("configmap dropped")
		p.converge()
		p.get("configmap waiting")
		p.expectGone("configmap dropped")
		p.apply("-replace=fluxstack_objects.main", "-replace=fluxstack_cleanup.main", "-replace=fluxstack_inventory.main")
		p.expectNoChanges()
		same()
	})
}

func TestAFailedRolloutFailsEveryApplyUntilItIsMended(t *testing.T) {
	onEither(t, func(p *project) {
		p.runWorkloads()
		p.declare("timeout: 3s,", deploymentYAML("web", "1"))
		p.converge()
		p.declare("timeout: 3s,", deploymentYAML("web", "crash"))
		p.applyFailsWith("app.yaml:1: Deployment default/web: not ready after 3s", "CrashLoopBackOff")
		p.planShows("Deployment default/web: not ready after 3s")
		p.applyFailsWith("not ready after 3s")
		p.declare("", deploymentYAML("web", "1"))
		p.converge()
	})
}

// holdPods keeps new pods from turning ready for as long as the result is true.
func (p *project) holdPods() *atomic.Bool {
	held := &atomic.Bool{}
	held.Store(true)
	p.cluster.RunWorkloads(p.Context(), kube.Workloads{Hold: func(*corev1.Pod) bool { return held.Load() }})
	return held
}

func TestAWaitSurvivesDroppedConnectionsARestartAndAnAutoscaler(t *testing.T) {
	p := newProject(t, "tofu")
	held := p.holdPods()
	proxy, clusterLine := p.throughProxy()
	p.kubectlApply(workloadYAML("StatefulSet", "idle", "1", "replicas: 0,", ""))
	p.write("app.yaml", inOneFile(deploymentYAML("web", "1"), workloadYAML("StatefulSet", "idle", "2", "", "")))
	p.synth("%smanifests:\n  app: {sources: [app.yaml]}", clusterLine)
	result := p.applyInBackground()
	p.eventually("the Deployment exists", func() bool { return p.find("deployment web") != nil })
	proxy.DropConnections()
	p.kubectl("scale", "deployment", "web", "--replicas=3")
	p.ok(p.cluster.RestartAPIServer(p.ctx()))
	p.expectStillApplying(result)
	held.Store(false)
	p.ok(<-result)
	p.expectField("deployment web", "3", "status", "readyReplicas")
	p.expectNoChanges()
}

func answerWithStatus(w http.ResponseWriter, code int, reason, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	fmt.Fprintf(w, `{"kind":"Status","apiVersion":"v1","status":"Failure","code":%d,"reason":%q,"message":%q}`, code,
		reason, message)
}

func TestWhatMayPassIsRetriedAndARejectionIsNot(t *testing.T) {
	p := newProject(t, "terraform")
	proxy, clusterLine := p.throughProxy()
	var throttled, starting, cut, rejected atomic.Int64
	proxy.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		isWriteTo := func(name string) bool {
			return r.Method == http.MethodPatch && !r.URL.Query().Has("dryRun") && strings.HasSuffix(r.URL.Path, "/"+name)
		}
		switch {
		case isWriteTo("throttled") && throttled.Add(1) <= 3:
			answerWithStatus(w, http.StatusTooManyRequests, "TooManyRequests", "slow down")
		case isWriteTo("starting") && starting.Add(1) <= 3:
			answerWithStatus(w, http.StatusInternalServerError, "InternalError",
				`failed calling webhook "check.lab.test": connection refused`)
		case isWriteTo("cut") && cut.Add(1) <= 3:
			panic(http.ErrAbortHandler)
		case isWriteTo("rejected"):
			rejected.Add(1)
			answerWithStatus(w, http.StatusInternalServerError, "",
				`admission webhook "check.lab.test" denied the request: not today`)
		default:
			return false
		}
		return true
	})
	p.write("app.yaml", inOneFile(configMapYAML("throttled", "1"), configMapYAML("starting", "1"),
		configMapYAML("cut", "1"), configMapYAML("rejected", "1")))
	p.synth("%smanifests:\n  app: {sources: [app.yaml]}", clusterLine)
	p.applyFailsWith("ConfigMap default/rejected:", "not today")
	p.watch("configmap throttled", "configmap starting", "configmap cut")
	if rejected.Load() != 1 {
		p.Errorf("a rejected write was sent %d times", rejected.Load())
	}
}

// interruptApply signals an apply once reached is true, and waits for its end.
func (p *project) interruptApply(reached func() bool, signal func(*os.Process) error) string {
	p.Helper()
	apply := p.terraform.Command(p.ctx(), "apply", "-no-color", "-auto-approve")
	var output strings.Builder
	apply.Stdout, apply.Stderr = &output, &output
	p.ok(apply.Start())
	p.eventually("the apply is under way", reached)
	p.ok(signal(apply.Process))
	// An apply that ignored the signal would wait for ten minutes.
	timer := time.AfterFunc(time.Minute, func() { _ = killGroup(apply.Process.Pid) })
	err := apply.Wait()
	if !timer.Stop() || err == nil {
		p.Fatalf("the signal did not end the apply: %v\n%s", err, &output)
	}
	return output.String()
}

func pressCtrlC(process *os.Process) error { return process.Signal(os.Interrupt) }

func TestAnApplyThatIsCutOffStaysInThePlanAndConverges(t *testing.T) {
	onEither(t, func(p *project) {
		held := p.holdPods()
		runs := func(image string) func() bool {
			return func() bool {
				return p.find("deployment web") != nil && strings.Contains(p.field("deployment web", "spec"), "app:"+image)
			}
		}
		p.declare("", deploymentYAML("web", "1"))
		p.interruptApply(runs("1"), pressCtrlC)
		same := p.watch("deployment web")
		p.planShows("Deployment default/web: the apply was interrupted")
		held.Store(false)
		p.converge()

		// The killed apply undoes an edit, so afterwards neither the declaration nor the fields differ.
		p.kubectl("set", "image", "deployment/web", "app=app:edited")
		p.kubectl("rollout", "status", "deployment/web")
		held.Store(true)
		p.interruptApply(runs("1"), (*os.Process).Kill)
		p.planShows("was written by an apply that did not finish")
		held.Store(false)
		p.converge()
		same()
	})
}

func TestAUserWithRightsInOneNamespaceCanDoEverything(t *testing.T) {
	p := newProject(t, "terraform")
	p.runWorkloads()
	kubeconfig := must(p.cluster.NamespaceAdmin("team"))
	synth := func(objects ...string) {
		p.write("app.yaml", inOneFile(objects...))
		p.synth(`cluster: {kubeconfig: %q, context: %s}
manifests:
  app: {sources: [app.yaml], namespace: team}
secrets:
  db: {namespace: team, data: {password: swordfish}}`, kubeconfig, p.cluster.Context)
	}
	synth(deploymentYAML("web", "1"), configMapYAML("old", "1"), jobYAML("once", "1", "ttlSecondsAfterFinished: 0,"))
	p.converge()
	synth(deploymentYAML("web", "2"))
	p.converge()
	p.expectGone("configmap team/old", "configmap team/fluxstack-job-once")
	p.destroy()
	p.expectGone("deployment team/web", "secret team/db")
}

func TestAnEditDuringAWaitIsInTheNextPlan(t *testing.T) {
	p := newProject(t, "terraform")
	held := p.holdPods()
	p.declare("", strings.Replace(deploymentYAML("web", "1"), "{name: web}", "{name: web, labels: {tier: front}}", 1))
	result := p.applyInBackground()
	p.eventually("the Deployment exists", func() bool { return p.find("deployment web") != nil })
	p.kubectl("label", "deployment", "web", "tier=back", "--overwrite")
	held.Store(false)
	p.ok(<-result)
	p.planShows(`tier = "back" -> "front"`)
}

func TestAFieldOfAnAdoptedObjectIsRemovedOnceItIsDropped(t *testing.T) {
	p := newProject(t, "tofu")
	p.kubectl("create", "configmap", "adopted", "--from-literal=value=1", "--from-literal=ours=1", "--from-literal=theirs=1")
	p.declare("", strings.Replace(configMapYAML("adopted", "1"), "\ndata: {", "\n"+`data: {ours: "1", `, 1))
	p.converge()
	p.declare("", configMapYAML("adopted", "1"))
	p.converge()
	p.expectField("configmap adopted", "map[theirs:1 value:1]", "data")
}

func TestAnObjectIsNotDeletedForAReplacementThatHasComeToBeRejected(t *testing.T) {
	p := newProject(t, "tofu")
	proxy, clusterLine := p.throughProxy()
	synth := func(image string) {
		p.write("app.yaml", jobYAML("migrate", image, ""))
		p.synth("%smanifests:\n  app: {sources: [app.yaml], wait: false, rules: [{replace: true}]}", clusterLine)
	}
	synth("1")
	p.apply()
	same := p.watch("job migrate")
	synth("2")
	reviewed := p.plan()
	proxy.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		if r.Method == http.MethodPost {
			answerWithStatus(w, http.StatusForbidden, "Forbidden", "no new Jobs")
		}
		return r.Method == http.MethodPost
	})
	_, err := p.terraform.Apply(p.ctx(), reviewed.File)
	p.expectError(err, "no new Jobs")
	same()
}

func TestAReleasesNamespaceThatTheUserMayNotSeeIsTakenToExist(t *testing.T) {
	p := newProject(t, "terraform")
	p.kubectl("create", "namespace", "team")
	proxy, clusterLine := p.throughProxy()
	proxy.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		isForbidden := r.UserAgent() == "fluxstack" && r.URL.Path == "/api/v1/namespaces/team"
		if isForbidden {
			answerWithStatus(w, http.StatusForbidden, "Forbidden", "namespaces is forbidden")
		}
		return isForbidden
	})
	p.write("chart/Chart.yaml", "apiVersion: v2\nname: shop\nversion: 1.0.0")
	p.synth("%sreleases:\n  shop: {chart: chart, namespace: team}\nsecrets:\n  db: {namespace: team, data: {key: value}}",
		clusterLine)
	p.converge()
	p.get("secret team/db")
}
