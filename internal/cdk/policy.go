package cdk

import (
	"path/filepath"
	"regexp"
	"strings"

	"github.com/aws/constructs-go/constructs/v10"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/internal/plan"
)

// scopedPolicy holds for the constructs at or below a place in the App's tree or, if that is a cluster, for those in it.
type scopedPolicy struct {
	place constructs.Node
	path  string
	apply plan.Policy
}

// AddPolicy has a policy see each object of the constructs in a scope, those added later too.
func AddPolicy(scope constructs.Construct, policy plan.Policy) error {
	guarded := func(o kube.Object) (body kube.Map, err error) {
		err = Guard(func() error {
			body, err = policy(o)
			return err
		})
		return body, err
	}
	return Guard(func() error {
		app, place := appOf(scope), scope.Node()
		app.policies = append(app.policies, scopedPolicy{place: place, path: *place.Path(), apply: guarded})
		app.modelled = false
		return nil
	})
}

func (s *Stack) policiesOf(n *Node) (policies []plan.Policy) {
	for _, policy := range s.app.policies {
		isItsCluster := n.Cluster != nil && n.Cluster.Node.place == policy.place
		if isItsCluster || isWithin(s.path+"/"+n.Path, policy.path) {
			policies = append(policies, policy.apply)
		}
	}
	return policies
}

// ownCode matches the functions through which a program's call reaches NewNode.
var ownCode = regexp.MustCompile(`^github\.com/fluxstack/fluxstack/(constructs|internal|stacks)[\w/]*\.`)

// caller returns the line of the user's program that is adding a construct.
func caller(dir string) problem.Position {
	for _, frame := range callers() {
		if ownCode.MatchString(frame.Function) && !strings.HasSuffix(frame.File, "_test.go") {
			continue
		}
		if way, err := filepath.Rel(dir, frame.File); err == nil && filepath.IsLocal(way) {
			frame.File = way
		}
		return problem.Position{File: frame.File, Line: frame.Line}
	}
	return problem.Position{}
}
