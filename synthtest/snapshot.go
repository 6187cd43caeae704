package synthtest

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/pmezard/go-difflib/difflib"
	"go.yaml.in/yaml/v3"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/internal/cdk"
	"github.com/fluxstack/fluxstack/internal/files"
	"github.com/fluxstack/fluxstack/internal/tfdoc"
)

var unsafeInFileName = regexp.MustCompile(`[^\pL\pN_.-]`)

// taken holds the snapshots of running tests, by snapshotKey.
var taken sync.Map

type snapshotKey struct {
	t    testing.TB
	file string
}

// firstUses holds a firstUse for each snapshot's full path. Names such as a/b and "a b" give the same one.
var firstUses sync.Map

type firstUse struct {
	test   string
	digest [sha256.Size]byte
}

// Snapshot compares the stack with testdata/TEST.STACK.snap, and fails the test with a diff if they differ.
func (s *Stack) Snapshot() {
	s.t.Helper()
	name := filepath.Join("testdata", unsafeInFileName.ReplaceAllString(strings.TrimSuffix(s.t.Name()+"."+s.Name, "."+stackName), "_")+".snap")
	current := s.YAML()
	key := snapshotKey{s.t, name}
	s.t.Cleanup(func() { taken.Delete(key) })
	if earlier, _ := taken.LoadOrStore(key, current); earlier != current {
		s.t.Errorf("this test already has another snapshot in %s; give each a subtest of its own, with t.Run", name)
		return
	}
	path, err := filepath.Abs(name)
	s.check(err)
	use := firstUse{s.t.Name(), sha256.Sum256([]byte(current))}
	stored, _ := firstUses.LoadOrStore(path, use)
	if first := stored.(firstUse); first.test != use.test && first.digest != use.digest {
		s.t.Errorf("the test %s has another snapshot in %s; rename one of the two", first.test, name)
		return
	}
	if Updating() {
		s.check(files.Write(name, []byte(current), files.Public))
		return
	}
	content, err := os.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		s.t.Errorf("there is no snapshot %s; write it with `go test . -update`", name)
		return
	}
	s.check(err)
	// Git may check the file out with Windows line ends.
	if saved := strings.ReplaceAll(string(content), "\r\n", "\n"); saved != current {
		diff, err := difflib.GetUnifiedDiffString(difflib.UnifiedDiff{
			A: difflib.SplitLines(saved), B: difflib.SplitLines(current), FromFile: name, ToFile: "now", Context: 5,
		})
		s.check(err)
		s.t.Errorf("stack %s differs from its snapshot; if that is meant, run `go test . -update`\n%s", s.Name, diff)
	}
}

// YAML returns the stack as a snapshot shows it: Terraform's JSON as YAML, with Kubernetes objects and Helm
// values spelled out, and a list of the files beside it. It is the same in any folder.
func (s *Stack) YAML() string {
	s.t.Helper()
	view := kube.Map(tidy(s.tree).(map[string]any))
	s.spellOutGroups(view)
	for _, block := range view.Map("resource", "kubectl_manifest") {
		if fields, ok := block.(map[string]any); ok {
			fields["yaml_body"] = readDocument(kube.Map(fields).String("yaml_body"))
		}
	}
	for name := range view.Map("resource", "fluxstack_before_release") {
		// They repeat the release's own arguments.
		delete(view.Map("resource", "fluxstack_before_release", name), "settings")
	}
	for _, block := range view.Map("resource", "helm_release") {
		fields, _ := block.(map[string]any)
		values, _ := fields["values"].([]any)
		for i, document := range values {
			values[i] = readDocument(fmt.Sprint(document))
		}
	}
	for i, block := range view.Maps("removed") {
		if block.Get("lifecycle", "destroy") == false {
			view["removed"].([]any)[i] = "forget " + block.String("from")
		}
	}
	s.relativeState(view.Map("terraform", "backend", "local"))
	for name := range view.Map("data", "terraform_remote_state") {
		if other := view.Map("data", "terraform_remote_state", name); other["backend"] == "local" {
			s.relativeState(other.Map("config"))
		}
	}
	listing := map[string]any{}
	for name, file := range s.files {
		switch {
		case name == cdk.ConfigFile, name == tfdoc.SecretsCheckFile, strings.HasSuffix(name, tfdoc.ObjectsSuffix):
		case file.Secret:
			listing[name] = "secret"
		case isObjectList(name):
			listing[name] = parse(string(file.Content))
		default:
			listing[name] = fmt.Sprintf("sha256:%.8x", sha256.Sum256(file.Content))
		}
	}
	if len(listing) > 0 {
		view["~files"] = listing
	}
	var text strings.Builder
	for _, key := range slices.Sorted(maps.Keys(view)) {
		if key != "resource" {
			s.print(&text, "", key, view[key])
			continue
		}
		// The encoder keeps every event until its document ends, so each block is a document of its own.
		text.WriteString("resource:\n")
		for _, resourceType := range slices.Sorted(maps.Keys(view.Map(key))) {
			text.WriteString("  " + resourceType + ":\n")
			blocks := view.Map(key, resourceType)
			for _, name := range slices.Sorted(maps.Keys(blocks)) {
				s.print(&text, "    ", name, blocks[name])
			}
		}
	}
	return text.String()
}

// relativeState rewrites the absolute path that cdktf's default backend takes from the working directory.
func (s *Stack) relativeState(settings kube.Map) {
	s.t.Helper()
	if state := settings.String("path"); filepath.IsAbs(state) {
		way, err := files.Relative(s.dir, state)
		s.check(err)
		settings["path"] = way
	}
}

func (s *Stack) print(text *strings.Builder, indent, key string, value any) {
	s.t.Helper()
	var entry strings.Builder
	encoder := yaml.NewEncoder(&entry)
	encoder.SetIndent(2)
	s.check(encoder.Encode(map[string]any{key: value}))
	for line := range strings.Lines(entry.String()) {
		if line != "\n" {
			text.WriteString(indent)
		}
		text.WriteString(line)
	}
}

// tidy copies Terraform JSON without cdktf's comments, and with numbers that YAML prints as numbers.
func tidy(data any) any {
	switch v := data.(type) {
	case json.Number:
		return parse(v.String())
	case []any:
		items := make([]any, len(v))
		for i, item := range v {
			items[i] = tidy(item)
		}
		return items
	case map[string]any:
		fields := make(map[string]any, len(v))
		for key, value := range v {
			if key != "//" {
				fields[key] = tidy(value)
			}
		}
		return fields
	}
	return data
}
