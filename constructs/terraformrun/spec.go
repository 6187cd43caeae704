package terraformrun

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/fluxstack/fluxstack/constructs/kit"
	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/problem"
)

// spec is the part of the operator's API that we write. A test applies it against the real CRD.
type spec struct {
	TerraformVersion   string           `json:"terraformVersion"`
	Module             moduleSpec       `json:"terraformModule"`
	GitLogins          []scmAuthMethod  `json:"scmAuthMethods,omitempty"`
	Backend            string           `json:"backend"`
	TaskOptions        []taskOption     `json:"taskOptions"`
	IgnoreDelete       bool             `json:"ignoreDelete,omitempty"`
	KeepLatestPodsOnly bool             `json:"keepLatestPodsOnly,omitempty"`
	Setup              *setup           `json:"setup,omitempty"`
	Images             map[string]image `json:"images,omitempty"`
	OutputsSecret      string           `json:"outputsSecret,omitempty"`
	ServiceAccount     string           `json:"serviceAccount,omitempty"`
	VolumeSize         string           `json:"persistentVolumeSize,omitempty"`
	StorageClass       string           `json:"storageClassName,omitempty"`
}

type moduleSpec struct {
	Source    string                       `json:"source,omitempty"`
	Inline    string                       `json:"inline,omitempty"`
	ConfigMap *corev1.LocalObjectReference `json:"configMapSelector,omitempty"`
}

type setup struct {
	CleanupDisk bool `json:"cleanupDisk"`
}

type image struct {
	Image string `json:"image"`
}

type script struct {
	Inline string `json:"inline"`
}

type environmentVariable = corev1.EnvVar

type taskOption struct {
	For         []string               `json:"for"`
	Env         []environmentVariable  `json:"env,omitempty"`
	EnvFrom     []corev1.EnvFromSource `json:"envFrom,omitempty"`
	Script      *script                `json:"script,omitempty"`
	PolicyRules []rbacv1.PolicyRule    `json:"policyRules,omitempty"`
	Labels      map[string]string      `json:"labels,omitempty"`
	Annotations map[string]string      `json:"annotations,omitempty"`
}

const (
	allTasks  = "*"
	lastImage = "1.5.5"
)

var taskNames = func() []string {
	names := []string{allTasks}
	for _, name := range strings.Fields("setup preinit init postinit preplan plan postplan preapply apply postapply") {
		names = append(names, name, name+"-delete")
	}
	return names
}()

func (r *run) spec(variables []environmentVariable) spec {
	s := spec{
		TerraformVersion: r.version(), Backend: r.backend(), TaskOptions: []taskOption{r.everyTask(variables)},
		IgnoreDelete: !r.DestroyOnDelete, KeepLatestPodsOnly: !r.KeepHistory,
		OutputsSecret: r.OutputsSecret, ServiceAccount: r.ServiceAccount, StorageClass: r.StorageClass,
		Module: moduleSpec{Source: r.Module.Git, Inline: r.module.inline}, GitLogins: r.gitLogins(),
	}
	if r.module.needsConfigMap() {
		s.Module.ConfigMap = &corev1.LocalObjectReference{Name: r.moduleConfigMap()}
	}
	if kit.OnByDefault(r.CleanDisk) {
		s.Setup = &setup{CleanupDisk: true}
	}
	if r.Image != "" {
		s.Images = map[string]image{"terraform": {Image: r.image(s.TerraformVersion)}}
	}
	if r.VolumeSize != "" {
		size, err := resource.ParseQuantity(r.VolumeSize)
		s.VolumeSize = size.String()
		if err != nil || size.Value() < 1<<20 {
			r.Problems.Field("volumeSize", "%q is not a size, such as 2Gi", r.VolumeSize)
		}
	}
	for i, task := range r.Tasks {
		s.TaskOptions = append(s.TaskOptions, r.task(fmt.Sprintf("tasks.%d", i), task))
	}
	return s
}

func (r *run) version() string {
	text := strings.TrimPrefix(cmp.Or(r.TerraformVersion, lastImage), "v")
	version, err := semver.StrictNewVersion(text)
	switch {
	case err != nil:
		r.Problems.Field("terraformVersion", "%q is not a full version, such as %s", text, lastImage)
	case r.API == TerraformOperator && r.Image == "" && version.GreaterThan(semver.MustParse(lastImage)):
		r.Problems.Field("terraformVersion", "the operator's images stop at %s; set image, or api: infrakube", lastImage)
	}
	return text
}

// image allows for the operator putting the version in place of all after the last colon. Infrakube takes it as it is.
func (r *run) image(version string) string {
	_, tag, isTagged := strings.Cut(path.Base(r.Image), ":")
	switch {
	case r.API == Infrakube && !isTagged && !expr.Deferred(r.Image):
		r.Problems.Field("image", "needs a tag, since Infrakube adds none")
	case r.API == Infrakube:
	case isTagged && tag != version:
		r.Problems.Field("image",
			"the operator would replace %s with the terraformVersion, %s; leave out the tag or digest", tag, version)
	case !isTagged && (strings.Contains(r.Image, ":") || expr.Deferred(r.Image)):
		return r.Image + ":" + version // or it would be cut at the registry's port
	}
	return r.Image
}

// The operator grants access to the state only if it finds `backend ` and `kubernetes` on one line.
const kubernetesBackend = `terraform {
  backend "kubernetes" {
    secret_suffix     = %q
    namespace         = %q
    in_cluster_config = true
  }
}
`

// From 1.6 on, the backend keeps suffixes that end in a number for the chunks of a large state.
var chunkSuffix = regexp.MustCompile(`-\d+$`)

func (r *run) backend() string {
	if r.Backend != "" {
		r.Problems.AtMostOne("", map[string]bool{"backend": true, "stateSuffix": r.StateSuffix != ""})
		return r.Backend
	}
	suffix := cmp.Or(r.StateSuffix, r.Name+"-state")
	r.Problems.Add("stateSuffix", kube.CheckNamespace(suffix))
	if chunkSuffix.MatchString(suffix) {
		r.Problems.Field("stateSuffix", "must not end in a dash and a number")
	}
	return fmt.Sprintf(kubernetesBackend, suffix, r.Namespace)
}

// everyTask holds all that a run needs. A delete task without it would hang the deletion.
func (r *run) everyTask(variables []environmentVariable) taskOption {
	option := taskOption{For: []string{allTasks}, Env: slices.Concat(
		variables,
		r.fromSecrets("secretVariables", variablePrefix, r.SecretVariables),
		r.fromSecrets("credentials", "", r.Credentials),
		plainEnvironment(r.Env),
	)}
	if r.module.needsConfigMap() {
		// Editing the ConfigMap starts no run, but a change in the object does.
		digest := expr.Digest(expr.JSON(r.Map("module", r.module.files)), 16)
		option.Env = append(option.Env, environmentVariable{Name: "FLUXSTACK_MODULE", Value: digest})
	}
	seen := map[string]bool{}
	for _, variable := range option.Env {
		if seen[variable.Name] {
			r.Problems.Field("", "the environment variable %s is set twice", variable.Name)
		}
		seen[variable.Name] = true
	}
	if r.CredentialsSecret != "" {
		secret := corev1.LocalObjectReference{Name: r.CredentialsSecret}
		option.EnvFrom = []corev1.EnvFromSource{{SecretRef: &corev1.SecretEnvSource{LocalObjectReference: secret}}}
	}
	if r.Backend != "" && r.OutputsSecret != "" {
		option.PolicyRules = []rbacv1.PolicyRule{{
			APIGroups: []string{""}, Resources: []string{"secrets"}, ResourceNames: []string{r.OutputsSecret},
			Verbs: []string{"get", "patch", "update"},
		}}
	}
	return option
}

func (r *run) task(field string, task Task) taskOption {
	if len(task.For) == 0 {
		r.Problems.Required(field+".for", "")
	}
	for _, name := range task.For {
		if !slices.Contains(taskNames, name) {
			r.Problems.Field(field+".for", "there is no task %s%s", name, problem.Suggest(name, taskNames))
		}
	}
	option := taskOption{
		For: task.For, Env: plainEnvironment(task.Env), PolicyRules: task.PolicyRules,
		Labels: task.Labels, Annotations: task.Annotations,
	}
	if task.Resources != nil {
		r.Problems.Field(field+".resources", "the operator never reads them; give the namespace a LimitRange instead")
	}
	// The role is made once for each run, as its first task starts.
	makesRole := func(name string) bool { return name == allTasks || name == "setup" || name == "setup-delete" }
	if task.PolicyRules != nil && !slices.ContainsFunc(task.For, makesRole) {
		r.Problems.Field(field+".policyRules",
			`the operator would ignore them, as all tasks share one role; give them in a task with for: ["*"]`)
	}
	if task.Script != "" {
		option.Script = &script{Inline: task.Script}
		if slices.Contains(task.For, allTasks) {
			r.Problems.Field(field+".script", "the operator ignores a script for *; name the tasks")
		}
	}
	return option
}

func (r *run) fromSecrets(field, prefix string, keys map[string]SecretKey) (environment []environmentVariable) {
	for _, name := range slices.Sorted(maps.Keys(keys)) {
		key := keys[name]
		r.Problems.Required(field+"."+name+".secret", key.Secret)
		r.Problems.Required(field+"."+name+".key", key.Key)
		secret := corev1.LocalObjectReference{Name: key.Secret}
		from := &corev1.EnvVarSource{SecretKeyRef: &corev1.SecretKeySelector{LocalObjectReference: secret, Key: key.Key}}
		environment = append(environment, environmentVariable{Name: prefix + name, ValueFrom: from})
	}
	return environment
}

// plainEnvironment doubles each $, since Kubernetes expands $(NAME) and halves $$.
func plainEnvironment(values map[string]string) (environment []environmentVariable) {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		escaped := expr.ReplaceAll(values[name], '$', "$$")
		environment = append(environment, environmentVariable{Name: name, Value: escaped})
	}
	return environment
}
