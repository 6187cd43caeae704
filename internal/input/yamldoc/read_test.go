package yamldoc_test

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/input/yamldoc"
)

func TestAHugeFileIsRefusedByItsSize(t *testing.T) {
	path := filepath.Join(testkit.Dir(t, map[string]string{"f": ""}), "f")
	testkit.OK(t, os.Truncate(path, yamldoc.MaxFileBytes+1))
	_, err := yamldoc.ReadText("f", path)
	testkit.Refused(t, err, "f: is larger than the limit of 128 MiB")
}

// longFile gives more bytes than the limit, whatever size it claims, and counts them.
type longFile struct {
	fs.File
	fs.FileInfo
	size  int64
	given int
}

func (f *longFile) Stat() (fs.FileInfo, error) { return f, nil }
func (f *longFile) Size() int64                { return f.size }

func (f *longFile) Read(buffer []byte) (int, error) {
	if f.given > yamldoc.MaxFileBytes+1 {
		return 0, io.EOF
	}
	f.given += len(buffer)
	return len(buffer), nil
}

func TestNoMoreIsReadThanItTakesToRefuseAFile(t *testing.T) {
	const tooMany, ofAPipe = yamldoc.MaxFileBytes + 1, 0
	for size, want := range map[int64]int{tooMany: 0, ofAPipe: tooMany} {
		file := &longFile{size: size}
		_, err := yamldoc.ReadAll("f", file)
		testkit.Refused(t, err, "f: is larger than the limit")
		testkit.Equal(t, file.given, want)
	}
}
