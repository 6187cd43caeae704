// Command demo applies the example project to a throwaway cluster, and shows Flux syncing a commit.
// Run it from the root of the checkout.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/fluxstack/fluxstack/dev/lab/example"
	"github.com/fluxstack/fluxstack/dev/lab/githost"
	"github.com/fluxstack/fluxstack/dev/lab/kube"
	"github.com/fluxstack/fluxstack/dev/lab/tfrun"
	"github.com/fluxstack/fluxstack/internal/cli"
)

const (
	repository  = "acme/fleet"
	interrupted = 130
)

func main() {
	ctx, _ := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	err := run(ctx)
	switch {
	case ctx.Err() != nil:
		os.Exit(interrupted)
	case err != nil:
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func step(format string, args ...any) { fmt.Printf("\n==> "+format+"\n", args...) }

func run(ctx context.Context) error {
	dir, err := os.MkdirTemp("", "fluxstack-demo-")
	if err != nil {
		return err
	}
	defer func() {
		_ = os.RemoveAll(dir)
		step("Cleaned up")
	}()
	in := func(name string) string { return filepath.Join(dir, name) }
	for _, name := range []string{"cluster", "git", "chart", "home"} {
		err = errors.Join(err, os.Mkdir(in(name), 0o700))
	}
	if err != nil {
		return err
	}

	step("Starting a Kubernetes API server and a Git host on loopback")
	lab := example.Lab{Repository: repository}
	lab.Cluster, err = kube.Start(ctx, in("cluster"))
	if err != nil {
		return err
	}
	defer lab.Cluster.Stop()
	lab.Host, err = githost.Start(in("git"))
	if err != nil {
		return err
	}
	defer lab.Host.Stop()
	fmt.Println("No containers run here. Flux's real controllers run beside the cluster, and GitLab's API is a fake.")
	lab.Cluster.RunWorkloads(ctx, kube.Workloads{})
	if _, err := lab.Cluster.RunFlux(ctx); err != nil {
		return err
	}
	lab.Chart, err = kube.FluxChart(in("chart"))
	if err != nil {
		return err
	}
	if err := commit(lab, "hello"); err != nil {
		return err
	}
	if err := lab.Copy(".", in("project")); err != nil {
		return err
	}
	if err := apply(ctx, lab, in("project"), in("home")); err != nil {
		return err
	}
	if err := show(ctx, lab, "hello"); err != nil {
		return err
	}
	step("Pushing a commit")
	if err := commit(lab, "hello again"); err != nil {
		return err
	}
	return show(ctx, lab, "hello again")
}

func commit(lab example.Lab, message string) error {
	sha, err := lab.Host.Commit(repository, "main", map[string]string{
		"clusters/dev/greeting.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: greeting, namespace: default}\n" +
			"data: {message: " + message + "}\n",
	})
	fmt.Printf("Commit %.7s sets the ConfigMap greeting to %q\n", sha, message)
	return err
}

func apply(ctx context.Context, lab example.Lab, project, home string) error {
	step("fluxstack synth")
	if cli.Run([]string{"synth", "-f", filepath.Join(project, "fluxstack.yaml")}, io.Discard, os.Stderr) != 0 {
		return errors.New("synthesis failed")
	}
	step("terraform apply")
	terraform, err := tfrun.New("terraform", filepath.Join(project, "cdktf.out", "stacks", "dev"), home)
	if err != nil {
		return err
	}
	terraform.Env = append(terraform.Env, "GITLAB_TOKEN="+lab.Host.Token)
	if err := terraform.Init(ctx); err != nil {
		return err
	}
	plan, err := terraform.Plan(ctx)
	if err != nil {
		return err
	}
	command := terraform.Command(ctx, "apply", "-no-color", plan.File)
	command.Stdout, command.Stderr = os.Stdout, os.Stderr
	return command.Run()
}

// show waits until the cluster has the message, and prints Flux's own account.
func show(ctx context.Context, lab example.Lab, message string) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	for {
		current, _ := lab.Cluster.Kubectl("get", "configmap", "greeting", "-o", "jsonpath={.data.message}")
		status, err := lab.Cluster.Kubectl("get", "kustomizations", "-n", "flux-system")
		if err != nil || current == message && strings.Contains(status, "Applied revision") {
			step("The cluster now says %q\n%s", current, strings.TrimSpace(status))
			return err
		}
		select {
		case <-ctx.Done():
			return errors.New("no sync within a minute")
		case <-time.After(200 * time.Millisecond):
		}
	}
}
