package helmrelease

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"path"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/internal/input/yamldoc"
)

const mostMetadataBytes = 1 << 20

// checkDependencies refuses a chart whose charts/ lacks one. The provider would fail at apply, and not name it.
func checkDependencies(config Config, contents map[string][]byte) error {
	built := builtDependencies(contents)
	var problems problem.List
	for _, file := range []string{"Chart.yaml", "requirements.yaml"} {
		position := problem.Position{File: path.Join(config.Chart, file)}
		content, present := contents[file]
		read, err := readMetadata(position.File, content)
		if problems.Add("", err); err == nil && present && file == "Chart.yaml" && read.Name == "" {
			problems.At(position, "has no name")
		}
		for _, dependency := range read.Dependencies {
			name, repository := dependency.Name, dependency.Repository
			// A path would start from the chart's copy, where there is nothing to find.
			fetchable := repository != "" && !strings.HasPrefix(repository, "file://")
			if !built[name] && (!fetchable || !updatesDependencies(config)) {
				problems.At(position, "the dependency %s is not in charts/; run `helm dependency build %s`", name, config.Chart)
			}
		}
	}
	return problems.Err()
}

func updatesDependencies(config Config) bool {
	for _, override := range config.Overrides {
		if setting := override["dependency_update"]; setting != nil && setting != false {
			return true
		}
	}
	return false
}

// builtDependencies goes by the name inside each folder and archive, as Helm does.
func builtDependencies(contents map[string][]byte) map[string]bool {
	built := map[string]bool{}
	for file, content := range contents {
		isFolder, _ := path.Match("charts/*/Chart.yaml", file)
		isArchive, _ := path.Match("charts/*.tgz", file)
		if isArchive {
			content = archivedMetadata(content)
		}
		if isFolder || isArchive {
			read, _ := readMetadata(file, content) // one that cannot be read counts as missing
			built[read.Name] = true
		}
	}
	return built
}

// metadata is what we read of a Chart.yaml.
type metadata struct {
	Name         string
	Dependencies []struct{ Name, Repository string }
}

// readMetadata accepts what Helm's own library does. Our reader only explains a fault, which it does more plainly.
func readMetadata(name string, content []byte) (read metadata, err error) {
	if err := yamldoc.CheckLimits(name, content, mostMetadataBytes); err != nil {
		return read, err
	}
	if err := yaml.Unmarshal(content, &read); err != nil {
		text, textErr := yamldoc.Text(name, content)
		_, syntaxErr := yamldoc.Root(name, text)
		if plainer := errors.Join(textErr, syntaxErr); plainer != nil {
			return read, plainer
		}
		return read, problem.InFile(problem.Position{File: name}, "%v", err)
	}
	return read, nil
}

// archivedMetadata returns the Chart.yaml of a packaged chart, or nil.
func archivedMetadata(archive []byte) []byte {
	unpacked, err := gzip.NewReader(bytes.NewReader(archive))
	if err != nil {
		return nil
	}
	entries := tar.NewReader(io.LimitReader(unpacked, yamldoc.MaxFileBytes))
	for {
		header, err := entries.Next()
		if err != nil {
			return nil
		}
		if _, inner, _ := strings.Cut(header.Name, "/"); path.Clean(inner) == "Chart.yaml" {
			content, _ := io.ReadAll(io.LimitReader(entries, mostMetadataBytes))
			return content
		}
	}
}
