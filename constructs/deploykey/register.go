package deploykey

import (
	"cmp"
	"net/url"
	"strings"

	"github.com/fluxstack/fluxstack/constructs/kit"
	"github.com/fluxstack/fluxstack/constructs/kit/giturl"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/constructs/kit/safeurl"
	"github.com/fluxstack/fluxstack/constructs/kit/secretvalue"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
)

var hosted = map[string]struct {
	registrar Registrar
	api       string
}{
	"gitlab.com":        {GitLab, "https://gitlab.com"},
	"altssh.gitlab.com": {GitLab, "https://gitlab.com"},
	"github.com":        {GitHub, "https://api.github.com"},
	"ssh.github.com":    {GitHub, "https://api.github.com"},
}

// registration returns the block that tells the Git host of the key, or nil when the user will.
func registration(b *kit.Builder, config Config, repository giturl.URL, title, publicKey string) tf.Block {
	known := hosted[repository.Host]
	registrar := cmp.Or(config.Register, known.registrar)
	if registrar == None {
		b.Refuse("has no effect with register: none, as you add the key to the host yourself", config.forHost())
		return nil
	}
	api := strings.TrimRight(cmp.Or(config.APIURL, known.api, "https://"+repository.Host), "/")
	if parsed, err := url.Parse(api); err != nil || parsed.Host == "" || safeurl.HoldsCredentials(api) {
		b.Problems.Field("apiURL", "must be a URL with no credentials, such as https://%s/api/v4/", repository.Host)
	}
	token := secretvalue.Credential(b, "token", config.Token)
	// The provider is named for what it manages, so that all the keys on one host share it.
	declare := func(name string, provider tf.ProviderConfig) tf.Meta {
		return tf.Meta{Provider: b.AddProvider(tf.Provider{Alias: "at_" + kube.Slug(name, '_'), Config: provider})}
	}
	switch registrar {
	case GitLab:
		provider := tf.GitLabProvider{BaseURL: strings.TrimSuffix(api, "/api/v4") + "/api/v4/", Token: token}
		return &tf.GitLabKey{
			Meta:    declare(repository.Host, provider),
			Project: repository.Project(), Title: title, Key: publicKey, CanPush: config.Push,
		}
	case GitHub:
		owner, name, _ := strings.Cut(repository.Project(), "/")
		if name == "" || strings.Contains(name, "/") {
			b.Problems.Field("url", "%s is not OWNER/REPOSITORY, as GitHub needs", repository.Project())
		}
		// The provider adds api/v3/ itself.
		base := strings.TrimSuffix(api, "/api/v3") + "/"
		provider := tf.GitHubProvider{BaseURL: base, Owner: owner, Organization: owner, Token: token}
		return &tf.GitHubKey{
			Meta:       declare(repository.Host+"_"+owner, provider),
			Repository: name, Title: title, Key: publicKey, ReadOnly: !config.Push,
		}
	case "":
		b.Problems.Field("register",
			"is required for %s: gitlab, github, or none to add the public key yourself", repository.Host)
	}
	return nil
}

// forHost says which of the fields that only a registration uses are set.
func (c Config) forHost() map[string]bool {
	return map[string]bool{
		"apiURL": c.APIURL != "", "token": !c.Token.IsZero(), "title": c.Title != "",
		"push": c.Push, "unregister": c.Unregister,
	}
}
