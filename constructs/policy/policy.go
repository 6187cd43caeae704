// Package policy edits or checks every Kubernetes object of an app, a stack or a construct.
//
// A policy sees the objects of sets, Secrets without their values, deploy keys' Secrets, and the objects that Flux and
// Terraform runs are made of. It does not see inside Helm releases, whose charts Terraform renders.
package policy

import (
	"errors"

	"github.com/aws/constructs-go/constructs/v10"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fluxstack/fluxstack/constructs/kit"
	"github.com/fluxstack/fluxstack/constructs/kit/jsondata"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/problem"
)

// Add has synthesis call visit with each object in a scope, whether it is added before this call or after. visit may
// change all but the object's identity. An error from it fails synthesis, with the object's file and line.
// Policies run in the order in which they were added.
func Add(scope constructs.Construct, visit func(*unstructured.Unstructured) error) error {
	if visit == nil {
		return errors.New("the policy is nil")
	}
	return kit.AddPolicy(scope, func(o kube.Object) (kube.Map, error) {
		copied := jsondata.MapStrings(map[string]any(o.Body), func(text string) string { return text })
		object := &unstructured.Unstructured{Object: copied.(map[string]any)}
		// An empty list of problems is no violation.
		var violations problem.List
		violations.Add("", visit(object))
		if violations != nil {
			return nil, violations
		}
		return kit.ToMap(object.Object)
	})
}

// AddLabels puts labels on each object in a scope. An object that has one of them already keeps its own value.
// Selectors and pod templates are left alone.
func AddLabels(scope constructs.Construct, labels map[string]string) error {
	common, err := kit.ToMap(labels)
	if err != nil || len(common) == 0 {
		return err
	}
	if err := kube.CheckMetadata(kube.Map{}.With(common, "metadata", "labels")); err != nil {
		return err
	}
	return kit.AddPolicy(scope, func(o kube.Object) (kube.Map, error) {
		merged := jsondata.Merge(common, o.Body.Map("metadata", "labels"))
		return o.Body.With(merged, "metadata", "labels"), nil
	})
}
