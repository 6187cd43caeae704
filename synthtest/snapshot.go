package synthtest

import (
	"errors"
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/pmezard/go-difflib/difflib"

	"github.com/fluxstack/fluxstack/internal/files"
)

// Snapshot compares Summary with testdata/TEST.STACK.snap, and fails the test with a diff if they differ.
func (s *Stack) Snapshot() {
	s.t.Helper()
	s.compare(".snap", s.Summary())
}

// SnapshotTerraform compares YAML with testdata/TEST.STACK.tf.snap. That pins every address and argument, and so
// may change with fluxstack's version.
func (s *Stack) SnapshotTerraform() {
	s.t.Helper()
	s.compare(".tf.snap", s.YAML())
}

// updateFlag is the test package's to define: if this package did too, a second definition would panic.
const updateFlag = "update"

// Updating reports whether snapshots are being rewritten: by FLUXSTACK_UPDATE=1 or, if the test's package defines
// that flag, by -update.
func Updating() bool {
	own := flag.Lookup(updateFlag)
	return own != nil && own.Value.String() == "true" || os.Getenv("FLUXSTACK_UPDATE") == "1"
}

func updateCommand() string {
	if flag.Lookup(updateFlag) != nil {
		return "go test . -update"
	}
	return "FLUXSTACK_UPDATE=1 go test ."
}

var unsafeInFileName = regexp.MustCompile(`[^\pL\pN_.-]`)

func (s *Stack) compare(extension, current string) {
	s.t.Helper()
	title := strings.TrimSuffix(s.t.Name()+"."+s.Name, "."+stackName)
	name := filepath.Join("testdata", unsafeInFileName.ReplaceAllString(title, "_")+extension)
	if Updating() {
		s.update(name, current)
		return
	}
	content, err := os.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		s.t.Errorf("there is no snapshot %s; write it with `%s`", name, updateCommand())
		return
	}
	s.check(err)
	// Git may check the file out with Windows line ends.
	saved := strings.ReplaceAll(string(content), "\r\n", "\n")
	if saved == current {
		return
	}
	diff, err := difflib.GetUnifiedDiffString(difflib.UnifiedDiff{
		A: difflib.SplitLines(saved), B: difflib.SplitLines(current), FromFile: name, ToFile: "now", Context: 5,
	})
	s.check(err)
	s.t.Errorf("stack %s differs from its snapshot; if that is meant, run `%s`\n%s", s.Name, updateCommand(), diff)
}

var (
	// thisRun is the modification time of every snapshot that this process writes, and so tells them from older ones.
	thisRun     = time.Now().Truncate(time.Microsecond)
	updateMutex sync.Mutex
)

// update refuses to put two snapshots in one file, as two calls in a test would, or subtests named a/b and "a b".
func (s *Stack) update(name, current string) {
	s.t.Helper()
	updateMutex.Lock()
	defer updateMutex.Unlock()
	if info, err := os.Stat(name); err == nil && info.ModTime().Equal(thisRun) {
		written, err := os.ReadFile(name)
		s.check(err)
		if string(written) != current {
			s.t.Errorf("this run has already put another snapshot in %s; "+
				"give each a subtest of its own, with names that differ in a letter or digit", name)
		}
		return
	}
	s.check(files.Write(name, []byte(current), files.Public))
	s.check(os.Chtimes(name, thisRun, thisRun))
}
