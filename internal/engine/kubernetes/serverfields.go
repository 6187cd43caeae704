package kubernetes

import (
	"fmt"
	"maps"
	"slices"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/internal/engine"
)

// In an update, kubernetes_manifest sends the old value of each field that the manifest leaves out, and expects it
// back. That is wrong where the server derives the field from another. So such a field is declared, with a value that
// means the same as none, and is listed as computed. It is then the server's to set whenever it comes, goes or changes.

// withServerFields declares those fields, and lists all that the server may answer differently.
func withServerFields(o *engine.Object, manifest kube.Map) (declared kube.Map, computed []string) {
	switch {
	case o.GroupKind == kube.Job && manifest.Map("spec", "template", "metadata", "labels") != nil:
		return manifest, []string{"spec.template.metadata.labels"}
	case o.GroupKind == kube.Service && manifest.Map("spec") != nil:
		spec, computed := serviceSpec(manifest.Map("spec"))
		return manifest.With(map[string]any(spec), "spec"), computed
	}
	return manifest, nil
}

func serviceSpec(written kube.Map) (spec kube.Map, computed []string) {
	declare := func(fields kube.Map, path, key string, value any) {
		if fields[key] == nil {
			fields[key] = value
			computed = append(computed, path+"."+key)
		}
	}
	spec = maps.Clone(written)
	isBalanced := spec["type"] == "LoadBalancer"
	hasNodePorts := isBalanced || spec["type"] == "NodePort"
	if hasNodePorts {
		declare(spec, "spec", "externalTrafficPolicy", "Cluster")
	}
	if isBalanced {
		declare(spec, "spec", "allocateLoadBalancerNodePorts", true)
	}
	if isBalanced && spec["externalTrafficPolicy"] == "Local" {
		declare(spec, "spec", "healthCheckNodePort", int64(0))
	}
	ports, isList := spec["ports"].([]any)
	if !isList {
		return spec, computed
	}
	ports = slices.Clone(ports)
	for i, item := range ports {
		port, isMap := item.(map[string]any)
		if !isMap {
			continue
		}
		port = maps.Clone(port)
		path := fmt.Sprintf("spec.ports.%d", i)
		declare(port, path, "targetPort", port["port"])
		if hasNodePorts {
			declare(port, path, "nodePort", int64(0))
		}
		ports[i] = port
	}
	spec["ports"] = ports
	return spec, computed
}
