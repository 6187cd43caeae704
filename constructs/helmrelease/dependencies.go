package helmrelease

import (
	"path"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/kit/yamlfile"
	"github.com/fluxstack/fluxstack/constructs/problem"
)

// checkDependencies refuses a chart whose charts/ lacks one. The provider would fail at apply, and not name it.
func checkDependencies(config Config, contents map[string][]byte) error {
	built := builtDependencies(contents)
	var problems problem.List
	for _, file := range []string{"Chart.yaml", "requirements.yaml"} {
		position := problem.Position{File: path.Join(config.Chart, file)}
		content, present := contents[file]
		var read metadata
		err := yamlfile.Unmarshal(position.File, content, &read)
		problems.Add("", err)
		if err == nil && present && file == "Chart.yaml" && read.Name == "" {
			problems.At(position, "has no name")
		}
		for _, dependency := range read.Dependencies {
			name, repository := dependency.Name, dependency.Repository
			// A path would start from the chart's copy, where there is nothing to find.
			fetchable := repository != "" && !strings.HasPrefix(repository, "file://")
			if !built[name] && (!fetchable || !updatesDependencies(config)) {
				problems.At(position,
					"the dependency %s is not in charts/; run `helm dependency build %s`", name, config.Chart)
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
			files, _ := unpack(content, new(int64(maxUnpackedBytes)))
			content = files["Chart.yaml"]
		}
		if isFolder || isArchive {
			var read metadata
			_ = yamlfile.Unmarshal(file, content, &read) // one that cannot be read counts as missing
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
