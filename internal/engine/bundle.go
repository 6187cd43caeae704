package engine

import (
	"bytes"
	"compress/flate"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"

	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/internal/parallel"
)

// Helm stores a release gzipped and in base64, in a Secret of at most 1 MiB. That leaves 768 KiB.
const (
	partBytes       = 660 << 10
	loneObjectBytes = 750 << 10
)

func fits(items []item) bool {
	limit, size := partBytes, 0
	if len(items) == 1 {
		limit = loneObjectBytes
	}
	for _, it := range items {
		size += len(it.json)
	}
	if size <= limit {
		return true
	}
	var compressed bytes.Buffer
	writer, _ := flate.NewWriter(&compressed, flate.BestSpeed) // fails only on a bad level
	for _, it := range items {
		if _, _ = writer.Write([]byte(it.json)); compressed.Len() > limit {
			return false
		}
	}
	_ = writer.Close()
	return compressed.Len() <= limit
}

// Helm's wait reads only 2.5 workloads a second for each release, whatever the provider's limits say. Eight
// releases still all fit in Terraform's ten slots, so none can block another.
const manyRollouts, partsForManyRollouts = 50, 8

func leastParts(phase string, items []item) int {
	count, rollouts := 1, 0
	for _, it := range items {
		if count = max(count, it.Options.MinParts[phase]); rollsOut(it.Object) {
			rollouts++
		}
	}
	if rollouts > manyRollouts {
		return max(count, partsForManyRollouts)
	}
	return count
}

// split doubles the number of parts until each fits a release.
func (p *placement) split(items []item, count int) [][]item {
	for ; ; count *= 2 {
		parts := make([][]item, count)
		for _, it := range items {
			digest := it.Digest(p.Cluster)
			part := binary.BigEndian.Uint32(digest[:]) % uint32(count)
			parts[part] = append(parts[part], it)
		}
		tooLarge := slices.Index(parallel.Map(parts, fits), false)
		if tooLarge < 0 {
			return parts
		}
		if part := parts[tooLarge]; len(part) == 1 || count >= apply.MaxParts {
			largest := slices.MaxFunc(part, func(a, b item) int { return len(a.json) - len(b.json) })
			p.refuse(largest.Object, "is too large for a Helm release; use engine: kubectl or native")
			return parts
		}
	}
}

var bundleKind = kube.GroupKind{Group: "fluxstack", Kind: "Bundle"}

// group is one phase of one bundle, split into a number of parts.
type group struct {
	bundle, phase string
	count         int
}

func (g group) String() string { return fmt.Sprintf("%s (%s: %d)", g.bundle, g.phase, g.count) }

func (g group) partName(part int) string {
	if g.count == 1 {
		return g.bundle + "-" + g.phase
	}
	return fmt.Sprintf("%s-%s-%dof%d", g.bundle, g.phase, part+1, g.count)
}

func (p *placement) partLabel(g group, part int) string {
	return bundleKind.Named("", g.partName(part)).Label(p.Cluster)
}

func (p *placement) bundle(bundled, all []*Object) {
	bundles := map[string]map[string][]item{}
	for _, it := range parallel.Map(bundled, newItem) {
		name, phase := it.Options.Bundle, phaseOf(it.GroupKind)
		if bundles[name] == nil {
			bundles[name] = map[string][]item{}
		}
		bundles[name][phase] = append(bundles[name][phase], it)
	}
	inventory := newInventory()
	var releases []*tf.Resource
	for _, name := range slices.Sorted(maps.Keys(bundles)) {
		// The order of the phases after config is left to the edges between objects.
		var earlier []*tf.Resource
		for _, phase := range apply.Phases() {
			placed := p.placePhase(group{bundle: name, phase: phase}, bundles[name][phase], earlier, inventory)
			if releases = append(releases, placed...); placed != nil && (phase == apply.BasePhase || phase == apply.ConfigPhase) {
				earlier = placed
			}
		}
	}
	if releases != nil || p.GuardBundles {
		p.guard(inventory, releases, all)
	}
}

func (p *placement) placePhase(g group, items []item, earlier []*tf.Resource, inventory *inventory) (releases []*tf.Resource) {
	if items == nil {
		return nil
	}
	slices.SortFunc(items, applyOrder)
	parts := p.split(items, leastParts(g.phase, items))
	// When a phase outgrows its parts, the new releases adopt its objects, and the old ones are let go.
	for former := (group{g.bundle, g.phase, 1}); former.count < len(parts); former.count *= 2 {
		inventory.Outgrown = append(inventory.Outgrown, former.String())
		for part := range former.count {
			p.document.Forgets = append(p.document.Forgets, (&tf.HelmRelease{}).Type()+"."+p.partLabel(former, part))
		}
	}
	g.count = len(parts)
	inventory.add(g, items)
	for i, part := range parts {
		if part == nil {
			continue
		}
		label, name := p.partLabel(g, i), apply.ReleaseName(p.Stack, g.partName(i))
		block := p.release(label, withSpacers(name, part))
		block.Name, block.RetryFailed = name, true
		// A renamed stack would otherwise uninstall everything.
		block.Lifecycle = &tf.Lifecycle{IgnoreChanges: []string{"name", "namespace"}}
		r := p.add(label, block, slices.Clone(earlier)...)
		for _, it := range part {
			it.Resource = r
			block.WaitForJobs = block.WaitForJobs || it.awaited && it.GroupKind == kube.Job
			// For custom resources, the wait is for their finalizers when the release is removed.
			block.Wait = block.Wait || block.WaitForJobs || rollsOut(it.Object) || it.GroupKind == kube.Definition || !it.Builtin()
		}
		if i := slices.IndexFunc(part, func(it item) bool { return it.RollsOut() && !it.AwaitRollout }); i >= 0 && block.Wait {
			p.refuse(part[i].Object, "Helm waits for all of a bundle's workloads or for none; use engine: kubectl or native, or another set")
		}
		releases = append(releases, r)
	}
	return releases
}
