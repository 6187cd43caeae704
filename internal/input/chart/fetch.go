package chart

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/Masterminds/semver/v3"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/registry"
	"sigs.k8s.io/yaml"

	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/internal/input/helmtext"
	"github.com/fluxstack/fluxstack/internal/input/remote"
)

// fetch returns the archive of a published chart, as it is pinned.
func fetch(store *remote.Store, reference Reference) ([]byte, error) {
	return store.Chart(reference.String(), func(pinned string) ([]byte, string, error) {
		wanted := reference
		wanted.Version = cmp.Or(pinned, reference.Version)
		packed, err := download(store, wanted)
		if err != nil {
			return nil, "", errors.New(helmtext.WithoutLogins(err.Error()))
		}
		// What is no chart must not be pinned.
		loaded, err := loader.LoadArchive(bytes.NewReader(packed))
		if err != nil {
			return nil, "", fmt.Errorf("%s is not a chart that Helm can load: %w", reference, err)
		}
		return packed, loaded.Metadata.Version, nil
	})
}

func download(store *remote.Store, reference Reference) ([]byte, error) {
	if registry.IsOCI(reference.location()) {
		return pull(reference.location(), reference.Version)
	}
	home, err := repositoryOf(reference)
	if err != nil {
		return nil, err
	}
	client, err := home.client()
	if err != nil {
		return nil, err
	}
	defer client.CloseIdleConnections()
	if reference.Repository == "" {
		return store.Fetch(client, reference.Chart)
	}
	address, err := findInIndex(store, client, home, reference)
	if err != nil {
		return nil, err
	}
	if registry.IsOCI(address) {
		return pull(address, "")
	}
	return store.Fetch(client, address)
}

// index is what we read of a repository's index.yaml.
type index struct {
	Entries map[string][]struct {
		Version string
		URLs    []string
	}
}

type indexKey repository

// findInIndex returns the URL of a chart's archive.
func findInIndex(store *remote.Store, client *http.Client, home repository, reference Reference) (string, error) {
	base, err := url.Parse(home.URL)
	if err != nil {
		return "", fmt.Errorf("the repository's URL is not valid: %w", errors.Unwrap(err))
	}
	address := base.JoinPath("index.yaml")
	listed, err := remote.Once(store, indexKey(home), func() (read index, err error) {
		content, err := store.Fetch(client, address.String())
		if err == nil && (yaml.Unmarshal(content, &read) != nil || read.Entries == nil) {
			err = fmt.Errorf("%s is not the index of a chart repository", address)
		}
		return read, err
	})
	if err != nil {
		return "", err
	}
	archives := map[string]string{}
	for _, entry := range listed.Entries[reference.Chart] {
		if len(entry.URLs) > 0 && archives[entry.Version] == "" {
			archives[entry.Version] = entry.URLs[0]
		}
	}
	if len(archives) == 0 {
		hint := problem.Suggest(reference.Chart, slices.Sorted(maps.Keys(listed.Entries)))
		return "", fmt.Errorf("%s has no chart %s%s", home.URL, reference.Chart, hint)
	}
	version, err := choose(reference.location(), slices.Sorted(maps.Keys(archives)), reference.Version)
	if err != nil {
		return "", err
	}
	found, err := address.Parse(archives[version])
	if err != nil {
		return "", fmt.Errorf("%s gives %s a URL that is not valid", address, reference)
	}
	if found.Host == base.Host {
		// A query may be what lets a client in.
		found.RawQuery = cmp.Or(found.RawQuery, base.RawQuery)
	}
	return found.String(), nil
}

// choose returns the version that is wanted or, of a range, the newest.
func choose(name string, versions []string, wanted string) (string, error) {
	var valid semver.Collection
	for _, text := range versions {
		if version, err := semver.NewVersion(text); err == nil {
			valid = append(valid, version)
		}
	}
	slices.SortStableFunc(valid, func(a, b *semver.Version) int { return b.Compare(a) })
	var newestFirst []string
	for _, version := range valid {
		newestFirst = append(newestFirst, version.Original())
	}
	chosen, err := registry.GetTagMatchingVersionOrConstraint(newestFirst, wanted)
	if err != nil {
		const mostShown = 5
		newest := strings.Join(newestFirst[:min(len(newestFirst), mostShown)], ", ")
		return "", fmt.Errorf("%s has no version %s; its newest are: %s", name, wanted, cmp.Or(newest, "none"))
	}
	return chosen, nil
}

const pullTimeout = 5 * time.Minute

// pull uses the logins of Helm and Docker. A location may have its own tag or digest.
func pull(location, version string) ([]byte, error) {
	client, err := registry.NewClient(
		registry.ClientOptCredentialsFile(os.Getenv("HELM_REGISTRY_CONFIG")),
		registry.ClientOptHTTPClient(&http.Client{Transport: registry.NewTransport(false), Timeout: pullTimeout}))
	if err != nil {
		return nil, fmt.Errorf("cannot read Helm's registry logins: %w", err)
	}
	name := strings.TrimPrefix(location, registry.OCIScheme+"://")
	if !strings.ContainsAny(name[strings.LastIndex(name, "/")+1:], ":@") {
		tag, err := tagOf(client, name, version)
		if err != nil {
			return nil, err
		}
		name += ":" + tag
	}
	pulled, err := client.Pull(name)
	if err != nil {
		return nil, fmt.Errorf("cannot pull oci://%s: %w", name, err)
	}
	return pulled.Chart.Data, nil
}

func tagOf(client *registry.Client, name, version string) (string, error) {
	if _, err := semver.StrictNewVersion(strings.TrimPrefix(version, "v")); err == nil {
		return version, nil
	}
	tags, err := client.Tags(name)
	if err != nil {
		return "", fmt.Errorf("cannot list the versions of oci://%s: %w", name, err)
	}
	return choose("oci://"+name, tags, version)
}
