package delivery

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/go-version"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclwrite"

	"github.com/fluxstack/fluxstack/internal/provider/wire"
)

const lockName = ".terraform.lock.hcl"

// updatedLock returns a stack's lock file with entries for these builds.
func updatedLock(stack Stack, ourVersion string, builds []build) ([]byte, error) {
	path := filepath.Join(stack.Dir, lockName)
	old, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	file, diagnostics := hclwrite.ParseConfig(withoutCdktfNote(old), path, hcl.InitialPos)
	if diagnostics.HasErrors() {
		return nil, fmt.Errorf("%w\nMend or delete that lock file", diagnostics)
	}
	var current []string
	for _, entry := range file.Body().Blocks() {
		address, locked := readEntry(entry)
		registry, source, _ := strings.Cut(address, "/")
		if source == wire.Source && slices.Contains(registries, registry) && locked == ourVersion {
			current = append(current, address)
		}
		if source == wire.Source || stack.rulesOut(address, locked) {
			file.Body().RemoveBlock(entry)
		}
	}
	// init drops the other CLI's entry. Putting that back would make plan ask for another init.
	if current == nil {
		current = []string{ourAddress(tofuRegistry), ourAddress(terraformRegistry)}
	}
	sections := []string{string(bytes.TrimSpace(file.Bytes()))}
	for _, address := range current {
		sections = append(sections, formatEntry(address, ourVersion, builds))
	}
	sections = append(sections, cdktfNote(stack))
	return []byte(strings.TrimSpace(strings.Join(sections, "\n\n")) + "\n"), nil
}

func readEntry(entry *hclwrite.Block) (address, locked string) {
	if attribute := entry.Body().GetAttribute("version"); attribute != nil {
		locked = strings.Trim(string(attribute.Expr().BuildTokens(nil).Bytes()), `" `)
	}
	return strings.Join(entry.Labels(), " "), locked
}

// noArchive is a hash that nothing has. When an entry's only hash is the one that init computes, init calls it
// incomplete, and recommends a command that fails on a provider that no registry has.
var noArchive = "zh:" + strings.Repeat("0", 64)

func formatEntry(address, ourVersion string, builds []build) string {
	hashes := []string{fmt.Sprintf("    %q,\n", noArchive)}
	for _, b := range builds {
		hashes = append(hashes, fmt.Sprintf("    %q,\n", b.hash))
	}
	slices.Sort(hashes)
	return fmt.Sprintf("provider %q {\n  version     = %q\n  constraints = %q\n  hashes = [\n%s  ]\n}",
		address, ourVersion, wire.Versions, strings.Join(hashes, ""))
}

// rulesOut reports whether init would refuse an entry, as after an upgrade that needs a newer helm provider.
func (s Stack) rulesOut(address, locked string) bool {
	registry, _, _ := strings.Cut(address, "/")
	constraint, constraintErr := version.NewConstraint(s.requirements(registry)[address])
	lockedVersion, versionErr := version.NewVersion(locked)
	isReadable := constraintErr == nil && versionErr == nil
	return slices.Contains(registries, registry) && isReadable && !constraint.Check(lockedVersion)
}

// The cdktf CLI runs "terraform providers lock", which fails on a provider that no registry has, unless it finds
// every required provider in the lock file. It reads line by line, so entries in a comment satisfy it, and
// Terraform still chooses the other providers' versions. Its last entry for an address counts.
const cdktfNoteStart = "/* From fluxstack: this keeps the cdktf CLI from looking for every provider in a registry.\n"

func cdktfNote(stack Stack) string {
	note := cdktfNoteStart
	// It assumes Terraform's registry, even when it runs OpenTofu.
	for _, address := range slices.Sorted(maps.Keys(stack.requirements(terraformRegistry))) {
		note += fmt.Sprintf("provider %q {\n  constraints = \">= 0.0.0\"\n}\n", address)
	}
	return note + "*/"
}

func withoutCdktfNote(lock []byte) []byte {
	before, note, _ := bytes.Cut(lock, []byte(cdktfNoteStart))
	_, after, _ := bytes.Cut(note, []byte("*/"))
	return slices.Concat(before, after)
}
