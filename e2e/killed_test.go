//go:build cluster

package e2e

import (
	"net/http"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/hashicorp/terraform-cdk-go/cdktf"
	corev1 "k8s.io/api/core/v1"

	"github.com/fluxstack/fluxstack/constructs/cluster"
	"github.com/fluxstack/fluxstack/constructs/deploykey"
	"github.com/fluxstack/fluxstack/dev/lab/kube"
	"github.com/fluxstack/fluxstack/dev/lab/labtest"
)

// killGroup ends Terraform and its providers, which have a process group to themselves.
func killGroup(pid int) error { return syscall.Kill(-pid, syscall.SIGKILL) }

// cutOff starts an apply, and signals it when the Git host has carried out a request and not yet answered.
func (f *fluxProject) cutOff(method string, signal func(pid int) error) {
	f.Helper()
	var reached atomic.Bool
	started, signalled := make(chan int, 1), make(chan error, 1)
	f.host.BeforeAnswer(method, func() {
		reached.Store(true)
		signalled <- signal(<-started)
	})
	apply := f.terraform.Command(f.ctx(), "apply", "-no-color", "-auto-approve", "-parallelism=1")
	var output strings.Builder
	apply.Stdout, apply.Stderr = &output, &output
	f.ok(apply.Start())
	started <- apply.Process.Pid
	if err := apply.Wait(); err == nil || !reached.Load() {
		f.Fatalf("the apply was not cut off: %v\n%s", err, &output)
	}
	f.ok(<-signalled)
	f.printed.WriteString(output.String())
}

// Each case is a row of the table in docs/deploykey.md.
func TestAfterAKilledApplyTheDocumentedStepsLeaveOneKey(t *testing.T) {
	onEither(t, func(p *project) {
		f := &fluxProject{project: p, host: labtest.GitHost(p)}
		p.setenv("GITLAB_TOKEN", f.host.Token)
		p.setenv("GITHUB_TOKEN", f.host.Token)
		for registrar, api := range map[deploykey.Registrar]string{deploykey.GitLab: f.host.GitLabURL, deploykey.GitHub: f.host.GitHubURL} {
			name := string(registrar)
			repository := "acme/" + name
			f.commit(repository, "main", map[string]string{"README": ""})
			rotate := func(rotation string) {
				p.synthGo(func(stack cdktf.TerraformStack, target *cluster.Cluster) error {
					_, err := deploykey.New(stack, name, deploykey.Config{
						Cluster: target, URL: f.host.SSHURL(repository), Register: registrar, APIURL: api, Rotation: rotation, KnownHosts: deploykey.KnownHosts{Text: f.host.KnownHosts},
					})
					return err
				})
			}
			for _, rotation := range []string{"first", "second"} {
				rotate(rotation)
				f.cutOff(http.MethodPost, killGroup)
				uid := p.field("secret "+name, "metadata", "uid")
				title := f.host.Keys(repository)[0].Title
				if !strings.HasSuffix(title, uid[:8]) {
					p.Fatalf("the title %q does not tell of the Secret %s", title, uid)
				}
				// OpenTofu saves by the clock, so a slow machine may see either outcome.
				switch saved := strings.Contains(p.state(), uid); {
				case !saved && p.cli == "terraform":
					p.Fatal("state lacks the Secret")
				case !saved && rotation == "first":
					p.applyFails("already exists")
					p.kubectl("delete", "secret", name)
					f.host.RemoveKey(title)
				case !saved:
					p.apply()
					f.host.RemoveKey(title)
				case registrar == deploykey.GitHub:
					p.applyFails("key is already in use")
					f.host.RemoveKey(title)
				}
				p.converge()
				f.expectOneKey(repository, "default/"+name)
			}
			rotate("third")
			f.cutOff(http.MethodDelete, killGroup)
			p.converge()
			f.expectOneKey(repository, "default/"+name)
			if p.destroy(); f.host.Keys(repository) != nil {
				p.Errorf("destroy left %v registered", f.host.Keys(repository))
			}
		}
	})
}

func TestAReleaseThatAKilledApplyLeftPendingIsFreedWithNothingLost(t *testing.T) {
	p := newProject(t, "terraform")
	var held atomic.Bool
	p.cluster.RunWorkloads(p.Context(), kube.Workloads{Hold: func(*corev1.Pod) bool { return held.Load() }})
	p.write("chart/Chart.yaml", "apiVersion: v2\nname: app\nversion: 1.2.3\n")
	for _, revision := range []string{"1", "2"} {
		var generation int64
		if before := p.find("deployment web"); before != nil {
			generation = before.GetGeneration()
		}
		p.write("chart/templates/web.yaml", workload("Deployment", "", "web:"+revision))
		p.synth("releases:\n  app: {chart: ./chart}")
		held.Store(true)
		apply := p.terraform.Command(p.ctx(), "apply", "-auto-approve")
		p.ok(apply.Start())
		p.eventually("Helm is waiting", func() bool {
			web := p.find("deployment web")
			return web != nil && web.GetGeneration() > generation
		})
		p.ok(killGroup(apply.Process.Pid))
		_ = apply.Wait()
		held.Store(false)

		expectSame := p.watch("deployment web")
		p.converge()
		expectSame()
	}
}
