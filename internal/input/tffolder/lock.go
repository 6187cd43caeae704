package tffolder

import (
	"bytes"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclwrite"

	"github.com/fluxstack/fluxstack/internal/input/yamldoc"
	"github.com/fluxstack/fluxstack/internal/provider/wire"
)

// LockFile is where Terraform pins a root module's providers.
const LockFile = ".terraform.lock.hcl"

// pin is an entry of a lock file.
type pin struct {
	address, version string
	text             []byte
}

func pinOf(entry *hclwrite.Block) pin {
	p := pin{address: strings.Join(entry.Labels(), " "), text: append(bytes.TrimSpace(entry.BuildTokens(nil).Bytes()), "\n\n"...)}
	if version := entry.Body().GetAttribute("version"); version != nil {
		p.version = string(bytes.TrimSpace(version.Expr().BuildTokens(nil).Bytes()))
	}
	return p
}

// pins reads the folder's lock file. It leaves out fluxstack's provider, which is built anew.
func (r *reader) pins() (pins []pin) {
	location := filepath.Join(r.root, LockFile)
	text, err := yamldoc.ReadText(r.shown(location), location)
	if err != nil {
		if !errors.Is(err, fs.ErrNotExist) {
			r.problems.Add("", err)
		}
		return nil
	}
	lock, diagnostics := hclwrite.ParseConfig([]byte(text), r.shown(location), hcl.InitialPos)
	if !r.ok(diagnostics, r.shown(location)) {
		return nil
	}
	for _, entry := range lock.Body().Blocks() {
		if p := pinOf(entry); !strings.HasSuffix(p.address, "/"+wire.Source) {
			pins = append(pins, p)
		}
	}
	return pins
}

// Pin returns a stack's lock file with the versions that the folder's own has chosen, and whether that changes it. Once
// the stack is initialized it adds no entry: init drops those that it does not need, and plan would then ask for init.
func (f *Folder) Pin(lock []byte, isInitialized bool) (pinned []byte, changed bool) {
	parsed, diagnostics := hclwrite.ParseConfig(lock, LockFile, hcl.InitialPos)
	if diagnostics.HasErrors() {
		return lock, false // Terraform's to report
	}
	entries := parsed.Body().Blocks()
	for _, p := range f.pins {
		i := slices.IndexFunc(entries, func(entry *hclwrite.Block) bool { return pinOf(entry).address == p.address })
		if i < 0 && isInitialized || i >= 0 && pinOf(entries[i]).version == p.version {
			continue
		}
		if i >= 0 {
			parsed.Body().RemoveBlock(entries[i])
		}
		pinned = append(pinned, p.text...)
	}
	return append(pinned, parsed.Bytes()...), pinned != nil
}
