package terraformrun_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/fluxstack/fluxstack/constructs/terraformrun"
	"github.com/fluxstack/fluxstack/dev/testkit"
)

var plain = terraformrun.Module{Inline: "# empty"}

func TestWhatTheOperatorWouldIgnoreOrMisreadIsRefused(t *testing.T) {
	git := func(source string) terraformrun.Module { return terraformrun.Module{Git: source} }
	onPlan := []string{"plan"}
	construct.Refuses(t, map[string]terraformrun.Config{
		"names no ref":              {Module: git("https://git.example.com/acme/modules.git//queue")},
		"gitSecret: is required":    {Module: git("git@git.example.com:acme/modules.git//queue?ref=v1")},
		"gitSecret: needs a module": {Module: plain, GitSecret: &terraformrun.SecretKey{Secret: "git", Key: "token"}},
		"gitSecret.key: is required": {
			Module: git("https://git.example.com/a?ref=v1"), GitSecret: &terraformrun.SecretKey{Secret: "git"},
		},
		"give the namespace a LimitRange": {
			Module: plain, Tasks: []terraformrun.Task{{For: onPlan, Resources: &corev1.ResourceRequirements{}}},
		},
		"all tasks share one role": {
			Module: plain, Tasks: []terraformrun.Task{{For: onPlan, PolicyRules: []rbacv1.PolicyRule{{}}}},
		},
		"would replace mine":  {Module: plain, Image: "registry.example.com/task:mine"},
		"Infrakube adds none": {Module: plain, API: terraformrun.Infrakube, Image: "registry.example.com:5000/task"},
	})
}

func TestAnImageKeepsItsRegistrysPort(t *testing.T) {
	built := construct.Synth(t, terraformrun.Config{Module: plain, Image: "registry.example.com:5000/task"})
	testkit.Contains(t, built.YAML(), "image: registry.example.com:5000/task:1.5.5\n")
}
