// Package example copies the example project, and points it at the lab.
package example

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/fluxstack/fluxstack/dev/lab/githost"
	"github.com/fluxstack/fluxstack/dev/lab/kube"
	"github.com/fluxstack/fluxstack/internal/files"
)

// Lab is what the copy's stack dev uses instead of a real cluster and gitlab.com.
type Lab struct {
	Cluster                     *kube.Cluster
	Host                        *githost.Host
	Repository, Chart, Rotation string
}

// Copy copies the project at the root of a checkout into dir.
func (l Lab) Copy(checkout, dir string) error {
	project, err := os.ReadFile(filepath.Join(checkout, "fluxstack.yaml"))
	if err != nil {
		return err
	}
	text := string(project)
	for published, local := range map[string]string{
		"url: git@gitlab.com:acme/fleet.git": fmt.Sprintf(
			"url: %s\n    interval: 2s\n    release: {chart: %q}\n    deployKey: {register: gitlab, apiURL: %q, knownHosts: {scan: true}, rotation: %q}",
			l.Host.SSHURL(l.Repository), l.Chart, l.Host.GitLabURL, l.Rotation),
		"{context: kind-dev}": fmt.Sprintf("{kubeconfig: %q, context: %s}", l.Cluster.Kubeconfig, l.Cluster.Context),
	} {
		// An edited example may name somebody's real cluster or repository.
		if !strings.Contains(text, published) {
			return fmt.Errorf("fluxstack.yaml no longer holds %q, so it cannot be pointed at the lab", published)
		}
		text = strings.Replace(text, published, local, 1)
	}
	manifests := filepath.Join(dir, "manifests")
	return errors.Join(
		os.RemoveAll(manifests), os.CopyFS(manifests, os.DirFS(filepath.Join(checkout, "manifests"))),
		files.Write(filepath.Join(dir, "fluxstack.yaml"), []byte(text), files.Public),
	)
}
