package flux

import (
	"cmp"
	"maps"
	"reflect"
	"strings"

	sourcev1 "github.com/fluxcd/source-controller/api/v1"

	"github.com/fluxstack/fluxstack/constructs/deploykey"
	"github.com/fluxstack/fluxstack/constructs/kit"
	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/giturl"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/kit/secretvalue"
	"github.com/fluxstack/fluxstack/constructs/secret"
	"github.com/fluxstack/fluxstack/constructs/value"
)

// access is how Flux logs in to a repository.
type access struct {
	secret, caSecret string
	// provider is empty unless Flux must fetch a token first.
	provider string
	// fingerprint changes with the credentials.
	fingerprint string
	// unregistered says that the user has yet to give the host a key that this apply may only just have made.
	unregistered bool
}

func parseURL(b *kit.Builder, field, text string) (giturl.URL, bool) {
	url, err := giturl.Parse(text)
	switch {
	case text == "":
		b.Problems.Required(field, text)
	case expr.Deferred(text):
		b.Problems.Field(field,
			"must be known at synthesis, to check the host's keys; use DependsOn to wait for the repository")
	case err != nil:
		b.Problems.Add(field, err)
	default:
		// GitLab answers over HTTPS only with the suffix.
		if url.Host == "gitlab.com" || url.Host == "github.com" {
			url.Path = url.Project() + ".git"
		}
		return url, true
	}
	return url, false
}

func (in *installation) addAccess(prefix, name string, repository Repository, url giturl.URL) access {
	in.Problems.AtMostOne(strings.TrimSuffix(prefix, "."), map[string]bool{
		"existingSecret": repository.ExistingSecret != "",
		"credentials":    repository.Credentials != nil,
		"deployKey":      !reflect.ValueOf(repository.DeployKey).IsZero(),
	})
	switch {
	case repository.ExistingSecret != "":
		return access{secret: repository.ExistingSecret}
	case url.Scheme == "ssh" && repository.Credentials != nil:
		in.Problems.Field(prefix+"credentials", "need an HTTPS or OCI URL; for SSH, use deployKey")
	case url.Scheme == "ssh":
		return in.addKeyAccess(prefix, name, repository.DeployKey, url)
	case repository.Credentials != nil:
		result := in.addCredentials(prefix+"credentials", name, *repository.Credentials, url)
		result.fingerprint = in.revisionOf(result.secret) + in.revisionOf(result.caSecret)
		return result
	}
	return access{}
}

func (in *installation) addKeyAccess(prefix, name string, config deploykey.Config, url giturl.URL) access {
	key := in.home().addDeployKey(prefix, name, config, url)
	if key == nil {
		return access{}
	}
	in.keys[name] = key
	isOwn := !config.PrivateKey.IsZero()
	if isOwn && in.followsSecrets() {
		return access{secret: key.SecretName}
	}
	unregistered := !isOwn && (config.Register == deploykey.None || config.Unregister)
	return access{secret: key.SecretName, fingerprint: key.Fingerprint, unregistered: unregistered}
}

func (in *installation) addCredentials(field, name string, credentials Credentials, url giturl.URL) (result access) {
	hasPassword := !credentials.Password.IsZero()
	hasToken := !credentials.BearerToken.IsZero()
	hasCA := !credentials.CA.IsZero()
	logins := in.Problems.AtMostOne(field, map[string]bool{
		"password": hasPassword, "bearerToken": hasToken,
		"githubApp": credentials.GitHubApp != nil, "provider": credentials.Provider != "",
	})
	if !credentials.Username.IsZero() && !hasPassword {
		in.Problems.Field(field+".username", "has no effect without a password")
	}
	if logins == 0 && !hasCA {
		in.Problems.Field(field, "set password, bearerToken, githubApp, provider or ca")
		return result
	}
	line := func(key string, v value.Value) value.Value {
		if secretvalue.IsSupplied(v) {
			return secretvalue.PassOn(in.Builder, field+"."+key, v)
		}
		return value.Text(secretvalue.Line(in.Builder, field+"."+key, v))
	}
	login := secret.Login{
		Username: line("username", cmp.Or(credentials.Username, value.Text("git"))),
		Password: line("password", credentials.Password),
	}
	data := map[string]value.Value{}
	if secretvalue.IsSupplied(credentials.CA) {
		data["ca.crt"] = secretvalue.PassOn(in.Builder, field+".ca", credentials.CA)
	} else if hasCA {
		data["ca.crt"] = value.Text(secretvalue.PEM(in.Builder, field+".ca", credentials.CA).Text)
	}
	if credentials.Provider != "" {
		in.checkProvider(field+".provider", credentials.Provider, url)
		result.provider = string(credentials.Provider)
	}
	if credentials.GitHubApp != nil {
		maps.Copy(data, in.appData(field+".githubApp", *credentials.GitHubApp, url))
		result.provider = sourcev1.GitProviderGitHub
	}
	if url.Scheme == "oci" {
		if hasToken {
			in.Problems.Field(field+".bearerToken", "is not for registries; give the token as the password")
		}
		if hasPassword {
			registries := map[string]secret.Login{url.HostAndPort(): login}
			result.secret = in.addSecret(field, name, secret.Config{Registries: registries})
		}
		if hasCA {
			result.caSecret = in.addSecret(field, name+"-ca", secret.Config{Data: data})
		}
		return result
	}
	if hasPassword {
		data["username"], data["password"] = login.Username, login.Password
	}
	if hasToken {
		data["bearerToken"] = line("bearerToken", credentials.BearerToken)
	}
	if len(data) > 0 {
		result.secret = in.addSecret(field, name, secret.Config{Data: data})
	}
	return result
}

func (in *installation) addSecret(field, name string, config secret.Config) string {
	// A name of its own, so that a change from SSH to HTTPS does not turn one kind of Secret into the other.
	config.Name = name + "-auth"
	config.Cluster, config.Namespace = in.config.Cluster, in.namespace
	_, err := secret.New(in.Scope, "secret-"+name, config)
	in.Problems.Add(field, err)
	return config.Name
}

// followsSecrets reports whether the engine itself prompts a sync object when a Secret that it needs changes.
func (in *installation) followsSecrets() bool { return in.Cluster.Engine == apply.Native }

// revisionOf returns text that changes with the values of a Secret that addSecret made, if it made one.
func (in *installation) revisionOf(name string) string {
	if name == "" || in.followsSecrets() {
		return ""
	}
	return apply.SecretRevision(in.Cluster.Name, kube.Secret.Named(in.namespace, name))
}
