// Package delivery gets our provider to Terraform and OpenTofu. It is in no registry, so it goes in
// terraform.d/plugins, where they look by themselves. Once the provider is published, this package can go.
package delivery

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/fluxstack/fluxstack/internal/files"
)

// Shipment is the provider on its way to the stacks that require it.
type Shipment struct {
	// host is the build for this machine. It names the version that all platforms share.
	host    build
	parcels []parcel
}

// parcel is one stack's share.
type parcel struct {
	dir    string
	builds []build
	lock   []byte
}

// Prepare builds the provider, and puts it in the stacks' folders beside the build that their lock files name.
// Terraform sees no change until Commit. If no stack requires the provider, nothing is built.
func Prepare(stacks ...Stack) (*Shipment, error) {
	shipment := &Shipment{}
	for _, stack := range stacks {
		if !stack.requiresProvider() {
			continue
		}
		if err := shipment.add(stack); err != nil {
			return nil, err
		}
	}
	for _, p := range shipment.parcels {
		if err := place(p.dir, shipment.host.version(), p.builds...); err != nil {
			return nil, fmt.Errorf("cannot put the Terraform provider in %s: %w", p.dir, err)
		}
	}
	return shipment, nil
}

func (s *Shipment) add(stack Stack) (err error) {
	s.host, err = builds.get(Host)
	if err != nil {
		return err
	}
	p := parcel{dir: stack.Dir}
	for _, platform := range stack.platforms(Host) {
		built, err := builds.get(platform)
		if err != nil {
			return err
		}
		p.builds = append(p.builds, built)
	}
	p.lock, err = updatedLock(stack, s.host.version(), p.builds)
	if err != nil {
		return err
	}
	s.parcels = append(s.parcels, p)
	return nil
}

// Commit points each stack's lock file at the new build, and removes the old ones.
func (s *Shipment) Commit() error {
	for _, p := range s.parcels {
		if err := files.Replace(filepath.Join(p.dir, lockName), p.lock, files.Public); err != nil {
			return err
		}
		version := s.host.version()
		if err := errors.Join(pruneVersions(p.dir, version), prunePlatforms(p.dir, version, p.builds)); err != nil {
			return err
		}
	}
	return nil
}

// AllowChdirFrom lets "terraform -chdir" start in a folder. Terraform decides which providers are local before
// it changes folder.
func (s *Shipment) AllowChdirFrom(dir string) error {
	if len(s.parcels) == 0 {
		return nil
	}
	if err := place(dir, s.host.version(), s.host); err != nil {
		return err
	}
	return errors.Join(pruneVersions(dir, s.host.version()), hideFromGit(dir))
}

// Advice returns the lines that the user's CLI configuration lacks for Terraform to find the provider, or "".
func (s *Shipment) Advice() string {
	if len(s.parcels) == 0 {
		return ""
	}
	return installationAdvice()
}
