package plan

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"reflect"
	"slices"

	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
	"github.com/fluxstack/fluxstack/constructs/problem"
)

var valueFields = []string{"data", "stringData"}

// police shows an object to a unit's policies, and gives it the body that they leave. They are users' code that may
// call cdktf, so they run on the caller's goroutine.
func (a *assembler) police(u *Unit, o *apply.Object) {
	if len(u.Policies) == 0 {
		return
	}
	var faults problem.List
	shown := o.Object
	if o.GroupKind == kube.Secret {
		shown.Body = o.Body.Without("data").Without("stringData")
	}
	first := shown.Body
	for _, policy := range u.Policies {
		body, err := policy(shown)
		if err == nil && body != nil {
			err = checkChange(o, shown.Body, body)
		}
		if err == nil && body != nil {
			shown.Body = body
		}
		faults.Add("", err)
	}
	if !reflect.DeepEqual(shown.Body, first) {
		faults.Add("", a.change(o, shown.Body))
	}
	for _, fault := range faults {
		p := u.locate(o.Problem("%s", fault.Message))
		p.Field = fault.Field
		a.problems = append(a.problems, p)
	}
}

// checkChange refuses what no policy may do.
func checkChange(o *apply.Object, before, after kube.Map) error {
	differs := func(path ...string) bool { return !reflect.DeepEqual(before.Get(path...), after.Get(path...)) }
	redefines := differs("spec", "group") || differs("spec", "names", "kind") || differs("spec", "scope")
	switch {
	case differs("apiVersion"), differs("kind"), differs("metadata", "name"), differs("metadata", "namespace"):
		return errors.New("a policy may not change its apiVersion, kind, name or namespace")
	case o.GroupKind == kube.Definition && redefines:
		return errors.New("a policy may not change the group, kind or scope that it defines")
	case o.GroupKind == kube.Secret && (differs("data") || differs("stringData")):
		return errors.New("a policy may not give a Secret values")
	case o.Resource != nil && !reflect.DeepEqual(fixedPart(o, before), fixedPart(o, after)):
		if _, isLabelled := o.Resource.Block.(tf.Labelled); isLabelled {
			return fmt.Errorf("a policy may change only its labels and annotations, since %s writes it", o.Resource.Address())
		}
		return fmt.Errorf("a policy may not change it, since %s writes it", o.Resource.Address())
	}
	return checkData(map[string]any(after))
}

// fixedPart is what cannot be written back to the resource that writes an object.
func fixedPart(o *apply.Object, body kube.Map) kube.Map {
	if _, isLabelled := o.Resource.Block.(tf.Labelled); isLabelled {
		return body.Without("metadata", "labels").Without("metadata", "annotations")
	}
	return body
}

// checkData refuses Go values that kube.Map would read as missing, and that could not be written.
func checkData(data any) (err error) {
	switch v := data.(type) {
	case nil, string, bool, int64, uint64, float64:
	case []any:
		for _, item := range v {
			err = cmp.Or(err, checkData(item))
		}
	case map[string]any:
		for _, item := range v {
			err = cmp.Or(err, checkData(item))
		}
	default:
		err = fmt.Errorf("a policy gave it a value of type %T; use string, bool, int64, float64, []any or map[string]any", data)
	}
	return err
}

// change gives an object its new body, and returns the faults that the old one did not have.
func (a *assembler) change(o *apply.Object, body kube.Map) error {
	for _, field := range valueFields {
		if values, present := o.Body[field]; present && o.GroupKind == kube.Secret {
			body = body.With(values, field)
		}
	}
	known := faultsOf(&o.Object)
	o.Body = body
	if o.Resource != nil {
		// checkChange has let no other block's object change.
		labels, annotations := a.stepOf[o.Resource].Resource.Block.(tf.Labelled).ObjectMetadata()
		*labels, *annotations = body.StringMap("metadata", "labels"), body.StringMap("metadata", "annotations")
	}
	var problems problem.List
	for _, fault := range faultsOf(&o.Object) {
		if !slices.Contains(known, fault) {
			problems.Field("", "as policies leave it, %s", fault)
		}
	}
	return problems.Err()
}

func faultsOf(o *kube.Object) (faults []string) {
	for _, fault := range kube.Check(o) {
		faults = append(faults, fault.Message)
	}
	var metadata problem.List
	metadata.Add("metadata", kube.CheckMetadata(o.Body))
	for _, fault := range metadata {
		faults = append(faults, fault.Error())
	}
	return faults
}

// writtenBody describes an object that a construct's own resource writes.
func writtenBody(o apply.Object) kube.Map {
	body := o.Body.With(o.Kind, "kind").With(o.Name, "metadata", "name")
	body["apiVersion"] = cmp.Or(o.Body.String("apiVersion"), path.Join(o.Group, "v1"))
	if o.Namespace != "" {
		body = body.With(o.Namespace, "metadata", "namespace")
	}
	if block, isLabelled := o.Resource.Block.(tf.Labelled); isLabelled {
		labels, annotations := block.ObjectMetadata()
		for field, texts := range map[string]map[string]string{"labels": *labels, "annotations": *annotations} {
			for key, text := range texts {
				body = body.With(text, "metadata", field, key)
			}
		}
	}
	return body
}
