package flux

import (
	"cmp"
	"path"
	"reflect"
	"regexp"
	"strings"
	"time"

	"github.com/Masterminds/semver/v3"
	"github.com/fluxcd/pkg/apis/meta"
	sourcev1 "github.com/fluxcd/source-controller/api/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fluxstack/fluxstack/constructs/kit"
	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/giturl"
	"github.com/fluxstack/fluxstack/constructs/kit/kube"
)

// source is a repository's sync object, or nil when its config is at fault.
type source = *apply.Object

var (
	commitHash = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`)
	digest     = regexp.MustCompile(`^sha256:[0-9a-f]{64}$`)
)

// addSource takes the prefix of the repository's fields in the config.
func (in *installation) addSource(prefix, name string, repository Repository) {
	in.Problems.Add(prefix, kube.CheckName(name))
	if _, taken := in.sources[name]; taken {
		in.Problems.Field(strings.TrimSuffix(prefix, "."), "is the name of the main repository")
	}
	in.sources[name] = nil
	url, ok := parseURL(in.Builder, prefix+"url", repository.URL)
	if !ok {
		return
	}
	in.checkRevision(prefix, repository, url)
	access := in.addAccess(prefix, name, repository, url)
	interval := metav1.Duration{Duration: cmp.Or(in.Duration(prefix+"interval", repository.Interval), time.Minute)}
	object := syncObject{name: name, inputs: access.fingerprint, wait: !access.unregistered}
	if in.config.Wait != nil {
		object.wait = *in.config.Wait
	}
	object.needs = []kube.ID{
		kube.Secret.Named(in.namespace, access.secret), kube.Secret.Named(in.namespace, access.caSecret),
	}
	if url.Scheme == "oci" {
		object.kind = sourcev1.GroupVersion.WithKind(sourcev1.OCIRepositoryKind)
		object.spec = sourcev1.OCIRepositorySpec{
			URL: url.String(), Reference: repository.ociReference(), Interval: interval, Insecure: repository.Insecure,
			SecretRef: local(access.secret), CertSecretRef: local(access.caSecret), Provider: access.provider,
		}
	} else {
		object.kind = sourcev1.GroupVersion.WithKind(sourcev1.GitRepositoryKind)
		object.spec = sourcev1.GitRepositorySpec{
			URL: url.String(), Reference: repository.gitReference(), Interval: interval,
			SecretRef: local(access.secret), Provider: access.provider,
		}
	}
	in.sources[name] = in.addSyncObject(object)
}

func (r Repository) ociReference() *sourcev1.OCIRepositoryRef {
	reference := sourcev1.OCIRepositoryRef{Tag: r.Tag, SemVer: r.Semver, Digest: r.Commit}
	return new(cmp.Or(reference, sourcev1.OCIRepositoryRef{Tag: "latest"}))
}

func (r Repository) gitReference() *sourcev1.GitRepositoryRef {
	reference := sourcev1.GitRepositoryRef{Branch: r.Branch, Tag: r.Tag, SemVer: r.Semver, Commit: r.Commit}
	return new(cmp.Or(reference, sourcev1.GitRepositoryRef{Branch: "main"}))
}

func local(name string) *meta.LocalObjectReference {
	if name == "" {
		return nil
	}
	return &meta.LocalObjectReference{Name: name}
}

func (in *installation) checkRevision(prefix string, repository Repository, url giturl.URL) {
	// A commit with a branch is fetched from that branch alone, which is quicker.
	in.Problems.AtMostOne(strings.TrimSuffix(prefix, "."), map[string]bool{
		"branch": repository.Branch != "" && repository.Commit == "",
		"tag":    repository.Tag != "", "semver": repository.Semver != "", "commit": repository.Commit != "",
	})
	_, err := semver.NewConstraint(repository.Semver)
	if err != nil && repository.Semver != "" && !expr.Deferred(repository.Semver) {
		in.Problems.Field(prefix+"semver", "%q is not a range, such as >=1.0.0 <2.0.0", repository.Semver)
	}
	switch commit := repository.Commit; {
	case commit == "" || expr.Deferred(commit):
	case url.Scheme == "oci" && !digest.MatchString(commit):
		in.Problems.Field(prefix+"commit", "%q is not a digest; write sha256: and 64 hex digits", commit)
	case url.Scheme != "oci" && !commitHash.MatchString(commit):
		in.Problems.Field(prefix+"commit", "%q is not a full hash; Flux takes no short ones, and no prefix", commit)
	}
	switch {
	case url.Scheme == "oci" && repository.Branch != "":
		in.Problems.Field(prefix+"branch", "does not exist in an OCI repository; use tag, semver or commit")
	case url.Scheme == "oci" && strings.ContainsAny(url.Path, ":@"):
		in.Problems.Field(prefix+"url", "ends in a tag or a digest; put that in tag or commit")
	case url.Scheme == "http" && !repository.Insecure:
		in.Problems.Field(prefix+"url",
			"is plain HTTP, so anyone on the way could change what the cluster runs; use HTTPS, or set insecure")
	case repository.Insecure && url.Scheme != "http" && url.Scheme != "oci":
		in.Problems.Field(prefix+"insecure",
			"only allows plain HTTP, and turns off no check of %s; leave it out", url.Scheme)
	case url.Scheme != "ssh" && !reflect.ValueOf(repository.DeployKey).IsZero():
		url.Scheme, url.User, url.Port = "ssh", "git", ""
		in.Problems.Field(prefix+"deployKey", "needs an SSH URL, such as %s", url)
	}
}

// folderInRepository checks a path, and returns it with no leading slash.
func folderInRepository(b *kit.Builder, field, given string) string {
	folder := strings.TrimLeft(given, "/")
	if strings.HasPrefix(path.Clean(folder)+"/", "../") {
		b.Problems.Field(field, "%s leads out of the repository", given)
	}
	if strings.Contains(given, `\`) {
		b.Problems.Field(field, "%s has a backslash; a path in a repository takes /", given)
	}
	return folder
}
