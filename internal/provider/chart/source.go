package chart

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	helmchart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/cli"
	"helm.sh/helm/v4/pkg/downloader"
	"helm.sh/helm/v4/pkg/getter"
	"helm.sh/helm/v4/pkg/registry"
	"helm.sh/helm/v4/pkg/repo/v1"

	"github.com/fluxstack/fluxstack/internal/input/helmtext"
)

// Source is a chart as helm_release names it.
type Source struct {
	Repository, Chart, Version string
	// These are helm_release's repository_username, repository_password, repository_ca_file, and so on.
	Username, Password, CAFile, CertFile, KeyFile string
	// PassCredentials sends the login along when the repository's index points to another host.
	PassCredentials bool
	// Verify refuses a chart that no key in the file Keyring has signed.
	Verify  bool
	Keyring string
	// DependencyUpdate downloads the subcharts that a chart's folder lacks, into that folder.
	DependencyUpdate bool
}

// anyLogin also matches a password that was not escaped.
var anyLogin = regexp.MustCompile(`(?s)://.*@`)

// String names the chart, and holds no password.
func (s Source) String() string {
	name := strings.TrimSpace(printable(s.Chart) + " " + s.Version)
	if s.Repository != "" {
		name += " in " + printable(s.Repository)
	}
	return name
}

func printable(location string) string {
	if brokenURL(location) {
		return anyLogin.ReplaceAllString(location, "://")
	}
	return helmtext.WithoutLogins(location)
}

func brokenURL(location string) bool {
	_, err := url.Parse(strings.TrimSpace(location))
	return err != nil && strings.Contains(location, "://")
}

// reference returns the --repo and the chart of the helm command that the provider's settings stand for.
func (s Source) reference() (repository, name string, err error) {
	name = strings.TrimSpace(s.Chart)
	_, notURL := url.ParseRequestURI(s.Repository)
	switch {
	case brokenURL(s.Repository) || brokenURL(name):
		// The parser's own error may quote a password.
		return "", "", errors.New("its URL is not valid")
	case registry.IsOCI(s.Repository):
		name, err = url.JoinPath(s.Repository, name)
		return "", name, err
	case notURL == nil:
		return s.Repository, name, nil
	case s.Repository != "" && !strings.Contains(name, "/"):
		return "", s.Repository + "/" + name, nil
	}
	return "", name, nil
}

// helmSettings adds the variables that only the Terraform provider reads to Helm's own.
func helmSettings() *cli.EnvSettings {
	settings := cli.New()
	settings.PluginsDirectory = cmp.Or(os.Getenv("HELM_PLUGINS_PATH"), settings.PluginsDirectory)
	settings.RepositoryConfig = cmp.Or(os.Getenv("HELM_REPOSITORY_CONFIG_PATH"), settings.RepositoryConfig)
	return settings
}

func (s Source) load() (*helmchart.Chart, error) {
	// A download stays out of Helm's cache, where helm_release may be reading a file of the same name.
	scratch, err := os.MkdirTemp("", "fluxstack-chart-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	path, err := s.locate(scratch)
	if err != nil {
		return nil, err
	}
	chart, err := loader.Load(path)
	if err != nil {
		return nil, err
	}
	missing := missingSubchart(chart)
	if missing == "" {
		return chart, nil
	}
	if !s.DependencyUpdate {
		return nil, fmt.Errorf("charts/ lacks the dependency %s; run `helm dependency build`", missing)
	}
	if err := updateDependencies(path, scratch); err != nil {
		return nil, err
	}
	return loader.Load(path)
}

// locate follows Helm 3's LocateChart, which the provider calls. In Helm 4's, a repository outranks a local path.
func (s Source) locate(scratch string) (path string, err error) {
	repository, name, err := s.reference()
	if err != nil {
		return "", err
	}
	_, err = os.Stat(name)
	switch {
	case err == nil && s.Verify:
		_, err = downloader.VerifyChart(name, name+".prov", s.Keyring)
		return name, err
	case err == nil || filepath.IsAbs(name) || strings.HasPrefix(name, "."):
		return name, err
	}
	return s.download(repository, name, scratch)
}

func (s Source) download(repository, name, scratch string) (path string, err error) {
	settings := helmSettings()
	getters := getter.All(settings)
	version := strings.TrimSpace(s.Version)
	username, password := s.Username, s.Password
	if repository != "" {
		name, err = repo.FindChartInRepoURL(repository, name, getters,
			repo.WithChartVersion(version),
			repo.WithUsernamePassword(username, password),
			repo.WithPassCredentialsAll(s.PassCredentials),
			repo.WithClientTLS(s.CertFile, s.KeyFile, s.CAFile))
		if err != nil {
			return "", err
		}
		if !s.PassCredentials && !sameOrigin(repository, name) {
			username, password = "", ""
		}
	}
	// Like the provider's, this client reads Helm's and Docker's logins and ignores HELM_REGISTRY_CONFIG.
	client, err := registry.NewClient(registry.ClientOptBasicAuth(username, password))
	if err != nil {
		return "", err
	}
	charts := downloader.ChartDownloader{
		Out:              io.Discard,
		Getters:          getters,
		RegistryClient:   client,
		RepositoryConfig: settings.RepositoryConfig,
		RepositoryCache:  settings.RepositoryCache,
		ContentCache:     scratch,
		Keyring:          s.Keyring,
		Options: []getter.Option{
			getter.WithBasicAuth(username, password),
			getter.WithPassCredentialsAll(s.PassCredentials),
			getter.WithTLSClientConfig(s.CertFile, s.KeyFile, s.CAFile),
		},
	}
	// When an index points to a registry, Helm makes a client that has the index's TLS files.
	if repository == "" {
		charts.Options = append(charts.Options, getter.WithRegistryClient(client))
	}
	if s.Verify {
		charts.Verify = downloader.VerifyAlways
	}
	path, _, err = charts.DownloadTo(name, version, scratch)
	return path, err
}

func sameOrigin(first, second string) bool {
	a, errA := url.Parse(first)
	b, errB := url.Parse(second)
	return errA == nil && errB == nil && a.Scheme == b.Scheme && a.Host == b.Host
}

func missingSubchart(chart *helmchart.Chart) string {
	for _, dependency := range chart.Metadata.Dependencies {
		matches := func(subchart *helmchart.Chart) bool { return subchart.Name() == dependency.Name }
		if !slices.ContainsFunc(chart.Dependencies(), matches) {
			return dependency.Name
		}
	}
	return ""
}

func updateDependencies(folder, scratch string) error {
	settings := helmSettings()
	client, err := registry.NewClient()
	if err != nil {
		return err
	}
	manager := downloader.Manager{
		Out:              io.Discard,
		ChartPath:        folder,
		Getters:          getter.All(settings),
		RegistryClient:   client,
		RepositoryConfig: settings.RepositoryConfig,
		RepositoryCache:  settings.RepositoryCache,
		ContentCache:     scratch,
	}
	return manager.Update()
}
