package kube

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/fluxstack/fluxstack/dev/lab/tools"
)

// chartSwitches maps Flux's components to the published chart's names for them.
var chartSwitches = map[string]string{
	"helm-controller":             "helmController",
	"image-automation-controller": "imageAutomationController",
	"image-reflector-controller":  "imageReflectionController",
	"kustomize-controller":        "kustomizeController",
	"notification-controller":     "notificationController",
	"source-controller":           "sourceController",
}

const (
	namespaceMark = "lab-release-namespace"
	valueMark     = "lab-chart-values"
)

// FluxChart returns the folder of a flux2 chart: the one that FLUXSTACK_FLUX_CHART
// names, or else one assembled below dir from Flux's real manifests. That one honours
// the published chart's values crds.annotations, and create, labels and serviceAccount.annotations of each controller.
func FluxChart(dir string) (string, error) {
	if chart := os.Getenv("FLUXSTACK_FLUX_CHART"); chart != "" {
		if _, err := os.Stat(filepath.Join(chart, "Chart.yaml")); err != nil {
			return "", fmt.Errorf("FLUXSTACK_FLUX_CHART must be the absolute path of an unpacked chart: %w", err)
		}
		return filepath.Abs(chart)
	}
	chart, err := filepath.Abs(filepath.Join(dir, "flux2"))
	if err != nil {
		return "", err
	}
	manifests, err := exportFlux(dir)
	if err != nil {
		return "", err
	}

	files := map[string]string{
		"Chart.yaml":  "apiVersion: v2\nname: flux2\nversion: 2.18.4\n",
		"values.yaml": "crds:\n  annotations: {}\n",
	}
	for _, value := range chartSwitches {
		files["values.yaml"] += value + ":\n  create: true\n  serviceAccount: {}\n"
	}
	for document := range strings.SplitSeq(manifests, "\n---\n") {
		var object unstructured.Unstructured
		if err := yaml.Unmarshal([]byte(document), &object.Object); err != nil {
			return "", fmt.Errorf("read Flux's manifests: %w", err)
		}
		if object.GetKind() == "" || object.GetKind() == "Namespace" || object.GetKind() == "ResourceQuota" {
			continue
		}
		if err := asPublished(&object); err != nil {
			return "", err
		}
		name := strings.ToLower(object.GetKind()) + "-" + object.GetName()
		files["templates/"+name+".yaml"], err = chartTemplate(&object)
		if err != nil {
			return "", err
		}
	}

	if err := os.MkdirAll(filepath.Join(chart, "templates"), 0o755); err != nil {
		return "", err
	}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(chart, name), []byte(text), 0o644); err != nil {
			return "", err
		}
	}
	return chart, nil
}

// asPublished gives an object the differences that the published chart has from what flux bootstrap installs: no
// namespace in the names of roles and bindings, no priority class, and only the selector's label on pods.
func asPublished(object *unstructured.Unstructured) error {
	object.SetName(strings.TrimSuffix(object.GetName(), "-"+namespaceMark))
	switch object.GetKind() {
	case "ClusterRoleBinding":
		role, _, _ := unstructured.NestedString(object.Object, "roleRef", "name")
		return unstructured.SetNestedField(object.Object, strings.TrimSuffix(role, "-"+namespaceMark), "roleRef", "name")
	case "Deployment":
		unstructured.RemoveNestedField(object.Object, "spec", "template", "spec", "priorityClassName")
		labels := map[string]string{"app": object.GetName()}
		return errors.Join(
			unstructured.SetNestedStringMap(object.Object, labels, "spec", "selector", "matchLabels"),
			unstructured.SetNestedStringMap(object.Object, labels, "spec", "template", "metadata", "labels"))
	}
	return nil
}

func exportFlux(home string) (string, error) {
	flux, err := tools.Path("flux")
	if err != nil {
		return "", err
	}
	var stderr bytes.Buffer
	cmd := exec.Command(flux, "install", "--export", "--namespace="+namespaceMark,
		"--components-extra=image-reflector-controller,image-automation-controller")
	cmd.Env, cmd.Stderr = []string{"HOME=" + home}, &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("flux install --export: %w\n%s", err, &stderr)
	}
	return string(out), nil
}

func chartTemplate(object *unstructured.Unstructured) (string, error) {
	controller, isSwitched := chartSwitches[object.GetLabels()["app.kubernetes.io/component"]]
	// A chart's value goes in one map of the object.
	value, path := "", []string{"metadata", "annotations"}
	switch kind := object.GetKind(); {
	case kind == "CustomResourceDefinition":
		value = "crds.annotations"
	case kind == "ServiceAccount" && isSwitched:
		value = controller + ".serviceAccount.annotations"
	case kind == "Deployment" && isSwitched:
		value, path = controller+".labels", []string{"spec", "template", "metadata", "labels"}
	}
	if value != "" {
		if err := unstructured.SetNestedField(object.Object, "here", append(path, valueMark)...); err != nil {
			return "", err
		}
	}
	body, err := yaml.Marshal(object.Object)
	if err != nil {
		return "", err
	}
	template := strings.NewReplacer(
		"{{", `{{ "{{" }}`,
		namespaceMark, "{{ .Release.Namespace }}",
		valueMark+": here", fmt.Sprintf("{{- with .Values.%s }}{{ toYaml . | nindent %d }}{{ end }}", value, 2*len(path)),
	).Replace(string(body))
	if isSwitched {
		template = "{{- if .Values." + controller + ".create }}\n" + template + "{{- end }}\n"
	}
	return template, nil
}
