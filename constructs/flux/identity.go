package flux

import (
	"regexp"

	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/giturl"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/problem"
)

var (
	roleARN    = regexp.MustCompile(`^arn:aws[\w-]*:iam::\d{12}:role/\S+$`)
	gcpAccount = regexp.MustCompile(`^[^@\s]+@\S+\.gserviceaccount\.com$`)
	guid       = regexp.MustCompile(`^[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}$`)
)

// withIdentity adds the chart values by which each cloud knows the source controller.
func (in *installation) withIdentity(values kube.Map) kube.Map {
	identity, annotations := in.config.WorkloadIdentity, map[string]any{}
	annotate := func(key, field, text string, form *regexp.Regexp, example string) {
		if text == "" {
			return
		}
		if !expr.Deferred(text) && !form.MatchString(text) {
			in.Problems.Field("workloadIdentity."+field, "%q is not of the form %s", text, example)
		}
		annotations[key] = text
	}
	const (
		someRole    = "arn:aws:iam::ACCOUNT:role/NAME"
		someAccount = "NAME@PROJECT.iam.gserviceaccount.com"
		someGUID    = "01234567-89ab-cdef-0123-456789abcdef"
	)
	annotate("eks.amazonaws.com/role-arn", "awsRoleARN", identity.AWSRoleARN, roleARN, someRole)
	annotate("iam.gke.io/gcp-service-account", "gcpServiceAccount", identity.GCPServiceAccount, gcpAccount, someAccount)
	annotate("azure.workload.identity/client-id", "azureClientID", identity.AzureClientID, guid, someGUID)
	annotate("azure.workload.identity/tenant-id", "azureTenantID", identity.AzureTenantID, guid, someGUID)
	if len(annotations) == 0 {
		return values
	}
	// A pod gets its identity when it is made, so a new one needs a new pod.
	labels := map[string]any{"fluxstack/identity": expr.Digest(expr.JSON(annotations), 12)}
	if identity.AzureClientID != "" {
		labels["azure.workload.identity/use"] = "true"
	} else if identity.AzureTenantID != "" {
		in.Problems.Field("workloadIdentity.azureClientID", "is required with azureTenantID")
	}
	controller := chartKeys[SourceController]
	return values.With(annotations, controller, "serviceAccount", "annotations").With(labels, controller, "labels")
}

func (in *installation) checkProvider(field string, provider Provider, repository giturl.URL) {
	problem.OneOf(&in.Problems, field, provider, AWS, Azure, GCP)
	switch {
	case repository.Scheme == "http":
		in.Problems.Field(field, "would send a cloud's token over plain HTTP; use HTTPS")
	case repository.Scheme == "https" && (provider == AWS || provider == GCP):
		in.Problems.Field(field,
			"Flux 2.8 takes %s only for an oci:// URL; for Git it takes azure, or a githubApp", provider)
	}
}
