package wire

import (
	"regexp"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
)

// Release is a helm_release, which a resource of ours comes before and another after.
type Release struct {
	Position string `json:"position"`
	// Digest covers the chart and the literal values. It tells the other releases that this one is about to change.
	Digest string `json:"digest"`
	// Adopt takes over a release that someone else installed.
	Adopt bool `json:"adopt,omitempty"`
	// TakesOver says that the release is in state already, under a hand-written address.
	TakesOver       bool    `json:"takesOver,omitempty"`
	CreateNamespace bool    `json:"createNamespace,omitempty"`
	Wait            bool    `json:"wait,omitempty"`
	Atomic          bool    `json:"atomic,omitempty"`
	Timeout         Timeout `json:"timeout,omitempty"`
	// HidesValues says that the values hold tokens, which the helm provider may not copy into plans.
	HidesValues bool `json:"hidesValues,omitempty"`
	// LeaveFields lists the fields that are not compared, by "Kind" or "Kind/name".
	LeaveFields map[string][]string `json:"leaveFields,omitempty"`
}

// SecretValues is the key of a release's secret values among its resources' inputs.
const SecretValues = "secretValues"

// ReleaseID takes a release's name, as in "apps/shop".
func ReleaseID(release string) kube.ID {
	namespace, name, _ := strings.Cut(release, "/")
	return kube.HelmRelease.Named(namespace, name)
}

const valueKey = `(?:[^.\\\[\],=]|\\\.)+`

var (
	valueStep = regexp.MustCompile(valueKey)
	valuePath = regexp.MustCompile(`^` + valueKey + `(?:\.` + valueKey + `)*$`)
)

// ValuePath splits the name of a chart's value at each dot that has no backslash before it. It returns nil for a name
// that Helm would read in another way.
func ValuePath(name string) (steps []string) {
	if !valuePath.MatchString(name) {
		return nil
	}
	for _, step := range valueStep.FindAllString(name, -1) {
		steps = append(steps, strings.ReplaceAll(step, `\.`, "."))
	}
	return steps
}
