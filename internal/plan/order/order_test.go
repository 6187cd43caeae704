package order_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/input/yamldoc"
	"github.com/fluxstack/fluxstack/internal/plan/order"
)

func parse(t *testing.T, lines []string) (objects []*kube.Object) {
	groups := map[string]string{
		"Deployment": "apps", "Job": "batch",
		"Role": kube.Role.Group, "RoleBinding": kube.Role.Group, "ClusterRole": kube.Role.Group,
		"CustomResourceDefinition": kube.Definition.Group, "APIService": kube.APIService.Group, "Kettle": "example.com",
		"ValidatingWebhookConfiguration": kube.ValidatingWebhooks.Group,
		"StorageClass":                   kube.StorageClass.Group, "PriorityClass": kube.PriorityClass.Group,
		"HorizontalPodAutoscaler": kube.Autoscaler.Group, "Ingress": kube.Ingress.Group, "IngressClass": kube.Ingress.Group,
		"ValidatingAdmissionPolicy": kube.AdmissionPolicy.Group, "ValidatingAdmissionPolicyBinding": kube.AdmissionPolicy.Group,
	}
	// Each line is "Kind namespace/name fields".
	for _, line := range lines {
		words := strings.SplitN(line+" ", " ", 3)
		documents, err := yamldoc.Parse(line, "{"+words[2]+"}", yamldoc.Options{})
		testkit.OK(t, err)
		namespace, name, _ := strings.Cut(words[1], "/")
		objects = append(objects, &kube.Object{ID: kube.GroupKind{Group: groups[words[0]], Kind: words[0]}.Named(namespace,
			name), Body: documents[0].Data.(map[string]any)})
	}
	return objects
}

// edges checks the edges by name, with the objects in many orders. A preferred edge is ~, a required one >, and a
// declared one !.
func edges(t *testing.T, want string, lines ...string) {
	t.Helper()
	objects, random := parse(t, lines), testkit.Random()
	for range 10 {
		random.Shuffle(len(objects), func(i, j int) { objects[i], objects[j] = objects[j], objects[i] })
		found, err := order.Infer(objects)
		testkit.OK(t, err)
		got := map[string]bool{}
		for _, e := range found.Edges {
			got[objects[e.From].Name+string("~>!"[e.Strength])+objects[e.To].Name] = true
		}
		for i := range found.Awaited {
			got["awaited:"+objects[i].Name] = true
		}
		for i := range found.Autoscaled {
			got["autoscaled:"+objects[i].Name] = true
		}
		if testkit.Equal(t, slices.Sorted(maps.Keys(got)), slices.Sorted(strings.FieldsSeq(want))); t.Failed() {
			return
		}
	}
}

const definition = "CustomResourceDefinition /crd spec: {group: example.com, names: {kind: Kettle, plural: kettles}}"

func TestObjectsWaitForTheirNamespaceAndDefinition(t *testing.T) {
	edges(t, "awaited:crd blue>a blue>crd", "Kettle a/blue", "Namespace /a", "Namespace /b", definition)
}

func TestObjectsWaitForWhatTheyName(t *testing.T) {
	edges(t, "binding>role", "Role a/role", "Role b/role", "ClusterRole /other",
		"RoleBinding a/binding roleRef: {kind: Role, name: role}")
	edges(t, "binding>role", "ClusterRole /role", "RoleBinding a/binding roleRef: {kind: ClusterRole, name: role}")
	edges(t, "token>robot", "ServiceAccount a/robot",
		"Secret a/token metadata: {annotations: {kubernetes.io/service-account.name: robot}}")
	edges(t, "claim>fast claim>disk", "StorageClass /fast", "PersistentVolume /disk",
		"PersistentVolumeClaim a/claim spec: {storageClassName: fast, volumeName: disk}")
	edges(t, "web~nginx", "IngressClass /nginx", "Ingress a/web spec: {ingressClassName: nginx}")
	edges(t, "binding>policy", "ValidatingAdmissionPolicy /policy",
		"ValidatingAdmissionPolicyBinding /binding spec: {policyName: policy}")
}

func TestAnAutoscalerMarksItsTarget(t *testing.T) {
	edges(t, "autoscaled:web", "Deployment a/web",
		"HorizontalPodAutoscaler a/hpa spec: {scaleTargetRef: {kind: Deployment, name: web}}")
}

func TestTheDependsOnAnnotationIsFollowedAndChecked(t *testing.T) {
	const annotated = "ConfigMap a/late metadata: {annotations: {config.kubernetes.io/depends-on: '%s'}}"
	edges(t, "late!migrate late!b awaited:migrate awaited:b", "Job a/migrate", "Namespace /b",
		fmt.Sprintf(annotated, "batch/namespaces/a/Job/migrate, /Namespace/b"))
	_, err := order.Infer(parse(t, []string{fmt.Sprintf(annotated, "migrate,/Namespace/b")}))
	testkit.Refused(t, err, "write GROUP/namespaces", "names Namespace b, which is not in this stack")
}
