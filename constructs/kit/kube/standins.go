package kube

import "fmt"

// StandInBundles lists the paths of the CA bundles that an install fills with a lone newline, for a controller to replace.
func (o *Object) StandInBundles() (paths []string) {
	note := func(holder Map, path string) {
		if holder["caBundle"] == "Cg==" {
			paths = append(paths, path+".caBundle")
		}
	}
	switch o.GroupKind {
	case Definition:
		note(o.Body.Map("spec", "conversion", "webhook", "clientConfig"), "spec.conversion.webhook.clientConfig")
	case APIService:
		note(o.Body.Map("spec"), "spec")
	case MutatingWebhooks, ValidatingWebhooks:
		for i, webhook := range o.Body.Maps("webhooks") {
			note(webhook.Map("clientConfig"), fmt.Sprintf("webhooks.%d.clientConfig", i))
		}
	}
	return paths
}
