package flux

import (
	"slices"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/jsondata"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/problem"
)

// The published chart.
const (
	ChartRepository = "https://fluxcd-community.github.io/helm-charts"
	ChartName       = "flux2"
	ChartVersion    = "2.18.4"
)

var (
	defaultControllers = []Controller{SourceController, KustomizeController, HelmController, NotificationController}
	otherControllers   = []Controller{ImageReflectorController, ImageAutomationController, SourceWatcher}
	allControllers     = slices.Concat(defaultControllers, otherControllers)

	chartKeys = map[Controller]string{
		SourceController:          "sourceController",
		KustomizeController:       "kustomizeController",
		HelmController:            "helmController",
		NotificationController:    "notificationController",
		ImageReflectorController:  "imageReflectionController",
		ImageAutomationController: "imageAutomationController",
		SourceWatcher:             "sourceWatcher",
	}
)

func (in *installation) install() {
	release := in.config.Release.WithChart(ChartRepository, ChartName, ChartVersion)
	release = release.AlsoServing(kube.GroupKind.FluxKind)
	release.Adopt = release.Adopt || in.config.Adopt && in.Cluster.Engine == apply.Native
	release.Defaults = jsondata.Merge(in.chartValues(), release.Defaults)
	in.home().addRelease(release, in.config.Teardown)
}

func (in *installation) controllers() []Controller {
	if in.config.Controllers == nil {
		return defaultControllers
	}
	return in.config.Controllers
}

// program is the name of the controller's image and Deployment.
func (c Controller) program() string {
	if c == SourceWatcher {
		return string(c)
	}
	return string(c) + "-controller"
}

func (in *installation) chartValues() map[string]any {
	config, chosen := in.config, in.controllers()
	for _, controller := range chosen {
		problem.OneOf(&in.Problems, "controllers", controller, allControllers...)
	}
	if !slices.Contains(chosen, SourceController) || !slices.Contains(chosen, KustomizeController) {
		in.Problems.Field("controllers", "must hold source and kustomize, which do the sync")
	}
	if strings.Contains(config.Registry, "://") {
		in.Problems.Field("registry",
			"starts each image's name, so it takes no scheme; write it as registry.example.com/fluxcd")
	}
	values := kube.Map{}
	pod := func(key, image string) {
		if config.Registry != "" {
			values = values.With(strings.TrimSuffix(config.Registry, "/")+"/"+image, key, "image")
		}
		if config.Tolerations != nil {
			values = values.With(config.Tolerations, key, "tolerations")
		}
	}
	pod("cli", "flux-cli")
	for _, controller := range allControllers {
		values = values.With(slices.Contains(chosen, controller), chartKeys[controller], "create")
		pod(chartKeys[controller], controller.program())
	}
	if config.Tolerations != nil {
		values = values.With(config.Tolerations, "crds", "migration", "tolerations")
	}
	if config.ImagePullSecret != "" {
		values["imagePullSecrets"] = []any{map[string]any{"name": config.ImagePullSecret}}
	}
	if !config.Teardown {
		values = values.With("keep", "crds", "annotations", "helm.sh/resource-policy")
	}
	return in.withIdentity(values)
}
