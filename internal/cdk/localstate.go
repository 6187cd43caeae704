package cdk

import (
	"encoding/json"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/internal/files"
)

// statePath returns the file of a synthesized stack's state, or "" if that is remote.
func (s *Stack) statePath() string {
	location := s.delivery.Terraform.String("backend", "local", "path")
	if inProject, found := strings.CutPrefix(location, s.toProject()+"/"); found {
		return filepath.Join(s.Dir, inProject)
	}
	if location == "" {
		return ""
	}
	return files.Resolve(s.app.folderOf(s.Name), location)
}

type stateResource struct{ Mode, Name, Provider string }

// workspacesSuffix follows the name of a state file in that of the folder for its other workspaces.
const workspacesSuffix = ".d"

// resourcesIn lists the managed resources of a state, in all workspaces. A broken file is Terraform's to report.
func resourcesIn(location string) (resources []stateResource) {
	locations := []string{location}
	workspaces, _ := os.ReadDir(location + workspacesSuffix)
	for _, workspace := range workspaces {
		locations = append(locations, filepath.Join(location+workspacesSuffix, workspace.Name(), "terraform.tfstate"))
	}
	for _, location := range locations {
		var state struct{ Resources []stateResource }
		content, _ := os.ReadFile(location)
		_ = json.Unmarshal(content, &state)
		resources = append(resources, state.Resources...)
	}
	return slices.DeleteFunc(resources, func(r stateResource) bool { return r.Mode == "data" })
}

func exists(location string) bool {
	_, err := os.Stat(location)
	return err == nil
}

// checkLocalState refuses a rename that would part a stack, or one of its clusters, from what its state holds.
func (s *Stack) checkLocalState() error {
	var problems problem.List
	switch location := s.statePath(); {
	case location == "":
	case exists(location) || exists(location+workspacesSuffix):
		s.checkClusterNames(resourcesIn(location), &problems)
	default:
		s.checkStackName(location, &problems)
	}
	return problems.Err()
}

var (
	clusterProvider = regexp.MustCompile(`^provider\["[^"]*/(` + strings.Join(apply.ClusterProviders(), "|") + `)"\]\.(.+)$`)
	labelHash       = regexp.MustCompile(`_[0-9a-f]{10}$`)
)

// cluster returns the name of the cluster that a resource is in, or "" for a resource that is not ours.
func (r stateResource) cluster() string {
	match := clusterProvider.FindStringSubmatch(r.Provider)
	if match == nil {
		return ""
	}
	provider, alias := match[1], match[2]
	if provider == "fluxstack" || strings.HasPrefix(r.Name, alias+"_") && labelHash.MatchString(r.Name) {
		return alias
	}
	return ""
}

func (s *Stack) checkClusterNames(resources []stateResource, problems *problem.List) {
	known := map[string]bool{"": true}
	for _, n := range s.nodes {
		if n.Cluster != nil {
			known[n.Cluster.Name] = true
		}
	}
	for _, r := range resources {
		if name := r.cluster(); !known[name] {
			known[name] = true
			problems.At(s.origin, "the state of stack %s holds objects in a cluster named %s, which the stack no longer has; "+
				"if you renamed that cluster, give it formerName: %[2]s; "+
				"to delete its objects, keep it for one apply with nothing in it",
				s.Name, name)
		}
	}
}

// checkStackName looks, for a stack with no state yet, for a state that has lost its stack.
func (s *Stack) checkStackName(location string, problems *problem.List) {
	own, err := filepath.Rel(s.Dir, location)
	if err != nil {
		return
	}
	before, after := aroundName(filepath.ToSlash(own), s.Name)
	for _, name := range stacksWithState(s.Dir, before, after) {
		former := before + name + after
		location := filepath.Join(s.Dir, former)
		isInUse := slices.ContainsFunc(s.app.stacks, func(other *Stack) bool { return other.statePath() == location })
		if isInUse || resourcesIn(location) == nil || !s.app.isGone(name, s.Dir) {
			continue
		}
		var moves []string
		for _, suffix := range []string{"", workspacesSuffix} {
			if exists(location + suffix) {
				moves = append(moves, "`mv "+former+suffix+" "+own+suffix+"`")
			}
		}
		problems.At(s.origin, "the stack %s has no state yet, and %s holds the resources of a stack that is gone; "+
			"if you renamed %s, run %s; if %[1]s is new, run `touch %[5]s`",
			s.Name, former, name, strings.Join(moves, " and "), own)
	}
}

// aroundName splits the path of a stack's state at the stack's name. Without that name, it splits the default path.
func aroundName(location, stack string) (before, after string) {
	pattern := regexp.MustCompile(`^((?:.*[./_-])?)` + regexp.QuoteMeta(stack) + `([./_-].*)$`)
	if match := pattern.FindStringSubmatch(location); match != nil {
		return match[1], match[2]
	}
	before, after, _ = strings.Cut(StateFile("*"), "*")
	return before, after
}

// stacksWithState lists the names that lead to a state, or to its workspaces, when they stand between before and after.
func stacksWithState(dir, before, after string) (names []string) {
	folder, prefix := path.Split(before)
	for _, suffix := range []string{after, after + workspacesSuffix} {
		matches, _ := fs.Glob(os.DirFS(filepath.Join(dir, folder)), prefix+"*"+suffix)
		for _, match := range matches {
			names = append(names, strings.TrimSuffix(strings.TrimPrefix(match, prefix), suffix))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
