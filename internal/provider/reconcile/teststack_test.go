package reconcile

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/provider/wire"
)

// testStack is a stack's configuration and state. It calls a session as Terraform calls the resources of package provider.
type testStack struct {
	*testCluster
	file    wire.File
	values  map[string][]Value
	secrets map[string]Secret

	inventory Inventory
	groups    map[string]State
	pending   Records
	releases  map[string]*testRelease

	// changes and warnings are those of the last plan.
	changes  bool
	warnings []Failure
}

func (c *testCluster) stack(name string) *testStack {
	return &testStack{
		testCluster: c,
		file:        wire.File{Stack: name, Bundles: "^" + name + "-bundle-", Releases: map[string]*wire.Release{}},
		values:      map[string][]Value{},
		secrets:     map[string]Secret{},
		groups:      map[string]State{},
		releases:    map[string]*testRelease{},
	}
}

// shortTimeout ends the waits for what never happens.
const shortTimeout wire.Timeout = 0.05

type option = func(*wire.Object)

func kept(o *wire.Object)        { o.Keep = true }
func replaceable(o *wire.Object) { o.Replace = true }
func ifMissing(o *wire.Object)   { o.IfMissing = true }
func holdsValues(o *wire.Object) { o.HoldsValues = true }

func after(name string) option {
	return func(o *wire.Object) { o.After = append(o.After, keyOf(name)) }
}

func keyOf(name string) string { return wire.Key(refNamed(name).ID) }

func fullKeys(names ...string) (keys []string) {
	for _, name := range names {
		keys = append(keys, wire.FullKey(refNamed(name).ID))
	}
	return keys
}

// object declares a manifest, in which @input0@ and so on are slots. A Job is waited for.
func object(name, fields string, options ...option) *wire.Object {
	ref := refNamed(name)
	template, _ := json.Marshal(wire.Spec{Body: manifest(name, fields), Wait: wire.Wait{Status: ref.GroupKind == kube.Job}})
	o := &wire.Object{
		Key: keyOf(name), APIVersion: ref.APIVersion, Template: template, Timeout: shortTimeout,
		SlotMark: "@input", Slots: strings.Count(fields, "@input"),
	}
	for _, set := range options {
		set(o)
	}
	return o
}

// declare makes these the objects of the stack's one group.
func (s *testStack) declare(objects ...*wire.Object) *testStack {
	s.file.Groups = map[string][]*wire.Object{"main": objects}
	return s
}

func encoded(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func (s *testStack) giveSecret(key, name, value string) {
	s.secrets[key] = Secret{Data: map[string]string{name: encoded(value)}}
}

func (s *testStack) session() *Session { return NewSession(&s.file, s.connection) }

func (s *testStack) inputs() Inputs {
	return Inputs{Owner: s.inventory.Mark, Cluster: s.inventory.Cluster, Values: s.values, Secrets: s.secrets}
}

func errorOf(failures []Failure) error {
	var errs []error
	for _, failure := range failures {
		errs = append(errs, fmt.Errorf("%s: %w", failure.Key, failure.Err))
	}
	return errors.Join(errs...)
}

// run is a plan or an apply, which goes no further once a step has failed.
type run struct {
	*Session
	err error
}

func (r *run) step(work func() []Failure) {
	if r.err == nil {
		r.err = errorOf(work())
	}
}

func failing(err error) []Failure {
	if err == nil {
		return nil
	}
	return []Failure{{Err: err}}
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

func (s *testStack) refresh() *run {
	ctx, r := s.t.Context(), s.newRun()
	if s.inventory.Mark == "" {
		return r
	}
	r.step(func() (failures []Failure) {
		cluster, isSame, err := r.Admit(ctx, s.inventory)
		if err != nil || !isSame {
			return failing(err)
		}
		s.inventory.Cluster = cluster
		s.inventory.Listed, failures = r.RefreshInventory(ctx, s.inventory.Listed, s.inventory.Mark)
		return failures
	})
	for _, group := range sortedKeys(s.groups) {
		r.step(func() (failures []Failure) {
			s.groups[group], failures = r.Refresh(ctx, group, s.groups[group])
			return failures
		})
	}
	for _, name := range sortedKeys(s.releases) {
		s.releases[name].refresh(r)
	}
	r.step(func() (failures []Failure) {
		s.pending, failures = r.Doomed(ctx, r.Leaving(s.pending))
		return failures
	})
	return r
}

func (s *testStack) plan() error {
	r := s.refresh()
	s.changes, s.warnings = len(s.pending) > 0, nil
	for _, group := range sortedKeys(s.file.Groups) {
		r.step(func() []Failure {
			outline, failures := r.Plan(s.t.Context(), group, s.groups[group], s.inputs())
			s.changes, s.warnings = s.changes || outline.Changes, append(s.warnings, outline.Warnings...)
			return append(failures, outline.Lacking...)
		})
	}
	for _, name := range sortedKeys(s.releases) {
		s.releases[name].plan(r)
	}
	return r.err
}

func (s *testStack) newRun() *run { return &run{Session: s.session()} }

func (s *testStack) applyInventory(r *run) *run {
	ctx := s.t.Context()
	r.step(func() []Failure {
		cluster, err := r.Identify(ctx)
		if s.inventory.Mark == "" {
			s.inventory = Inventory{Mark: r.NewMark(), Cluster: cluster}
			return failing(err)
		}
		s.inventory.Cluster, _, err = r.Admit(ctx, s.inventory)
		if err != nil || !r.HasOffers(ctx, s.inventory.Listed) {
			return failing(err)
		}
		return r.OfferLeaving(ctx, s.inventory.Listed)
	})
	s.inventory.Listed, s.inventory.DeployKeys = r.Listed(s.inventory.Listed, s.inventory.Mark), r.DeployKeys()
	return r
}

func (s *testStack) destroyGroup(r *run, group string) {
	r.step(func() (failures []Failure) {
		s.groups[group], failures = r.Destroy(s.t.Context(), group, s.groups[group])
		if failures == nil {
			delete(s.groups, group)
		}
		return failures
	})
}

func (s *testStack) sweep(r *run, destroying bool) {
	r.step(func() (failures []Failure) {
		s.pending, failures = r.Sweep(s.t.Context(), s.pending, destroying)
		return failures
	})
}

// applyPlan applies whatever the cluster has come to since the last plan.
func (s *testStack) applyPlan() error {
	r := s.newRun()
	for _, group := range sortedKeys(s.groups) {
		if _, isDeclared := s.file.Groups[group]; !isDeclared {
			s.destroyGroup(r, group)
		}
	}
	for _, name := range sortedKeys(s.releases) {
		if s.file.Releases[name] == nil {
			s.releases[name].destroy(r)
		}
	}
	// Terraform updates a resource only after it has destroyed those that depended on it.
	s.applyInventory(r)
	for _, group := range sortedKeys(s.file.Groups) {
		r.step(func() (failures []Failure) {
			s.groups[group], failures = r.Apply(s.t.Context(), group, s.groups[group], s.inputs())
			return failures
		})
	}
	for _, name := range sortedKeys(s.releases) {
		s.releases[name].apply(r)
	}
	s.sweep(r, false)
	return r.err
}

func (s *testStack) tryApply() error {
	if err := s.plan(); err != nil {
		return err
	}
	return s.applyPlan()
}

func (s *testStack) apply() *testStack {
	s.t.Helper()
	testkit.OK(s.t, s.tryApply())
	return s
}

func (s *testStack) tryDestroy() error {
	if err := s.refresh().err; err != nil {
		return err
	}
	r := s.newRun()
	s.sweep(r, true)
	for _, name := range sortedKeys(s.releases) {
		s.releases[name].destroy(r)
	}
	for _, group := range sortedKeys(s.groups) {
		s.destroyGroup(r, group)
	}
	r.step(func() []Failure {
		if _, isSame, err := r.Recognize(s.t.Context(), s.inventory); err != nil || !isSame {
			return failing(err)
		}
		_, failures := r.Sweep(s.t.Context(), s.inventory.Listed, true)
		return failures
	})
	return r.err
}

func (s *testStack) destroy() {
	s.t.Helper()
	testkit.OK(s.t, s.tryDestroy())
}

// expectChanges plans, and fails the test unless the plan is or is not empty.
func (s *testStack) expectChanges(want bool) {
	s.t.Helper()
	testkit.OK(s.t, s.plan())
	if s.changes != want {
		s.t.Errorf("the plan has changes: %t, want %t; the state is %s", s.changes, want, s.state())
	}
}

// state is all that Terraform would store.
func (s *testStack) state() string {
	stored := []any{s.inventory, s.groups, s.pending}
	for _, release := range s.releases {
		stored = append(stored, release.before, release.after)
	}
	return compact(stored)
}
