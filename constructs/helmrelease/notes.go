package helmrelease

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/fluxstack/fluxstack/constructs/kit"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
)

// The helm provider keeps what a chart's notes print in state, and they often print a password. In our copy of a local
// chart they still run, since charts check their values there, but print nothing.
const (
	quietNotesName = "_fluxstack_notes.txt"
	quietNotes     = `{{- $_ := include (print .Template.BasePath "/` + quietNotesName + `") . -}}`
)

// Helm's own limit on an unpacked chart.
const maxUnpackedBytes = 100 << 20

// chartFiles holds the content of each file by its path in the chart's folder.
type chartFiles map[string][]byte

var (
	notesPath    = regexp.MustCompile(`^(charts/[^/]+/)*templates/NOTES\.txt$`)
	subchartPath = regexp.MustCompile(`^(charts/[^/]+/)*charts/[^/]+\.tgz$`)
)

// addCopy silences the notes of a local chart, and names its version. Without one, the helm provider plans the
// installed version for a release that it has found in the cluster. An archive is the one file with no path.
func addCopy(b *kit.Builder, target string, copied chartFiles, block *tf.HelmRelease) (err error) {
	files, budget := copied, int64(maxUnpackedBytes)
	if archive, isArchive := copied[""]; isArchive {
		files, copied[""], err = silenceArchive(archive, &budget)
	} else {
		err = files.silence(&budget)
	}
	if err != nil {
		return err
	}
	for name, content := range copied {
		b.AddFile(path.Join(target, name), content)
	}
	var metadata struct{ Version string }
	if err := yaml.Unmarshal(files["Chart.yaml"], &metadata); err != nil {
		return fmt.Errorf("its Chart.yaml: %w", err)
	}
	if block.Version == "" {
		block.Version = metadata.Version
	}
	return nil
}

func (f chartFiles) silence(budget *int64) (err error) {
	for _, name := range slices.Sorted(maps.Keys(f)) {
		if notesPath.MatchString(name) {
			f[path.Join(path.Dir(name), quietNotesName)] = f[name]
			f[name] = []byte(quietNotes)
		}
		if subchartPath.MatchString(name) {
			_, f[name], err = silenceArchive(f[name], budget)
			if err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
	}
	return nil
}

func silenceArchive(archive []byte, budget *int64) (chartFiles, []byte, error) {
	files, err := unpack(archive, budget)
	if err != nil {
		return nil, nil, fmt.Errorf("is not a chart's archive: %w", err)
	}
	err = files.silence(budget)
	return files, files.pack(), err
}

func unpack(archive []byte, budget *int64) (chartFiles, error) {
	unzipped, err := gzip.NewReader(bytes.NewReader(archive))
	if err != nil {
		return nil, err
	}
	files, entries := chartFiles{}, tar.NewReader(unzipped)
	for {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			return files, nil
		} else if err != nil {
			return nil, err
		}
		*budget -= header.Size
		if *budget < 0 {
			return nil, errors.New("it holds more than Helm's limit of 100 MiB")
		}
		// Helm ignores the name of the top folder.
		_, name, _ := strings.Cut(header.Name, "/")
		if header.Typeflag != tar.TypeReg {
			continue
		}
		files[path.Clean(name)], err = io.ReadAll(entries)
		if err != nil {
			return nil, err
		}
	}
}

// pack gives the same bytes for the same files. It writes to memory, which cannot fail.
func (f chartFiles) pack() []byte {
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	entries := tar.NewWriter(zipped)
	for _, name := range slices.Sorted(maps.Keys(f)) {
		_ = entries.WriteHeader(&tar.Header{Name: "chart/" + name, Mode: 0o644, Size: int64(len(f[name]))})
		_, _ = entries.Write(f[name])
	}
	_ = entries.Close()
	_ = zipped.Close()
	return archive.Bytes()
}
