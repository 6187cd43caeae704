package reconcile

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/internal/provider/api"
	"github.com/fluxstack/fluxstack/internal/provider/wire"
)

// A generated value lives only in the copies of its Secret, each of which notes the rotation that it was made for. Value
// and note are written together, so the copies alone say what an apply has to do, however far the last one got.

// generate returns the value that the copies have, or a new one. One that a plan makes is only for its dry run.
func (s supplier) generate(ctx context.Context, key string, source wire.Origin) (string, error) {
	if s.client == nil || s.hasUnknownSlot() {
		return "", errNotYetKnown
	}
	spec, err := s.decode(false)
	if err != nil {
		return "", err
	}
	rotation := rotationsOf(spec.Body)[key]

	s.findings.generating.Lock()
	defer s.findings.generating.Unlock()
	name := fmt.Sprint(source.Namespaces, s.ID().Name, " ", key)
	if value, isSettled := s.findings.generated[name]; isSettled {
		return value, nil
	}
	copies, err := s.copiesOf(ctx, key, source.Namespaces)
	if err != nil {
		return "", err
	}
	value, err := keptValue(key, rotation, copies)
	if err != nil {
		return "", err
	}
	if value == "" {
		value = randomText(source.Length)
	}
	if s.findings.generated == nil {
		s.findings.generated = map[string]string{}
	}
	s.findings.generated[name] = value
	return value, nil
}

func rotationsOf(secret kube.Map) (rotations map[string]string) {
	// A note that cannot be read counts as none, so the value is kept.
	if json.Unmarshal([]byte(secret.String("metadata", "annotations", wire.RotationsAnnotation)), &rotations) != nil {
		return nil
	}
	return rotations
}

// heldValue is what one live Secret has for a generated key.
type heldValue struct {
	namespace, value, rotation string
	// isNoted is false for a value that is yet to be adopted.
	isNoted bool
}

func valuesIn(secrets []*api.Object, key string) (held []heldValue) {
	for _, secret := range secrets {
		value, _ := base64.StdEncoding.DecodeString(kube.Map(secret.Object).String("data", key)) // the server encoded it
		rotation, isNoted := rotationsOf(secret.Object)[key]
		if len(value) > 0 {
			held = append(held, heldValue{secret.GetNamespace(), string(value), rotation, isNoted})
		}
	}
	return held
}

// copiesOf looks in the Secret's namespaces or, if the value is in none of them, in those that it is leaving.
func (s supplier) copiesOf(ctx context.Context, key string, namespaces []string) ([]heldValue, error) {
	declared, err := s.readCopies(ctx, namespaces)
	if held := valuesIn(declared, key); err != nil || held != nil {
		return held, err
	}
	former, err := s.formerCopies(ctx)
	return slices.DeleteFunc(valuesIn(former, key), func(held heldValue) bool { return !held.isNoted }), err
}

func (s supplier) readCopies(ctx context.Context, namespaces []string) ([]*api.Object, error) {
	lives, errs := make([]*api.Object, len(namespaces)), make([]error, len(namespaces))
	each(len(namespaces), func(i int) {
		lives[i], errs[i] = readObject(ctx, s.client, coreRef(kube.Secret, namespaces[i], s.ID().Name))
	})
	return slices.DeleteFunc(lives, func(live *api.Object) bool { return live == nil }), cmp.Or(errs...)
}

// formerCopies returns the stack's Secrets of this name that it no longer declares. The cleanup deletes them last.
func (s supplier) formerCopies(ctx context.Context) ([]*api.Object, error) {
	listed, err := patiently(ctx, func() ([]api.Object, error) { return s.client.Namesakes(ctx, refOf(s.Object)) })
	var found []*api.Object
	for i := range listed {
		found = append(found, &listed[i])
	}
	if apierrors.IsForbidden(err) {
		// This misses a copy whose group Terraform has not come to yet.
		found, err = s.readCopies(ctx, s.leavingNamespaces())
	}
	return slices.DeleteFunc(found, func(live *api.Object) bool {
		isOurs := s.stackMark != "" && ownersOf(live).Stack == s.stackMark && ourEntry(live).Manager != ""
		isDeclared := s.objects[wire.Key(kube.Secret.Named(live.GetNamespace(), live.GetName()))] != nil
		return live.GetName() != s.ID().Name || !isOurs || isDeclared
	}), err
}

func (s supplier) leavingNamespaces() (namespaces []string) {
	leaving := s.Leaving(nil)
	for _, key := range slices.Sorted(maps.Keys(leaving)) {
		if id := leaving[key].ref(key).ID; id.GroupKind == kube.Secret && id.Name == s.ID().Name {
			namespaces = append(namespaces, id.Namespace)
		}
	}
	return namespaces
}

// keptValue returns nothing where a new value is due. It never chooses between two, as the other would be lost.
func keptValue(key, rotation string, copies []heldValue) (string, error) {
	isOutdated := func(held heldValue) bool { return held.isNoted && held.rotation != rotation }
	valid := slices.DeleteFunc(slices.Clone(copies), isOutdated)
	isNoted := slices.ContainsFunc(valid, func(held heldValue) bool { return held.isNoted })
	if len(valid) == 0 || len(valid) < len(copies) && !isNoted {
		return "", nil
	}
	alike := map[string][]string{}
	for _, held := range valid {
		alike[held.value] = append(alike[held.value], held.namespace)
	}
	if len(alike) == 1 {
		return valid[0].value, nil
	}
	var camps []string
	for _, namespaces := range alike {
		camps = append(camps, strings.Join(namespaces, " and "))
	}
	slices.Sort(camps)
	advice := "Remove the key from the copies that are wrong, and they get the value of the others."
	if isNoted {
		advice += " Or change its rotation, and all get a new one."
	}
	return "", fmt.Errorf("the generated key %s has one value in %s\n%s", key, strings.Join(camps, ", and another in "), advice)
}

// alphabet needs no escaping in a URL, a shell or a connection string.
const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"

func randomText(length int) string {
	text := make([]byte, length)
	for i := range text {
		index, _ := rand.Int(rand.Reader, big.NewInt(int64(len(alphabet)))) // this reader does not fail
		text[i] = alphabet[index.Int64()]
	}
	return string(text)
}

// holdsGenerated reports whether the Secret has a value that may exist nowhere else.
func (d desired) holdsGenerated() bool {
	isGenerated := func(origin wire.Origin) bool { return origin.Length > 0 }
	return slices.ContainsFunc(slices.Collect(maps.Values(d.Supplied)), isGenerated)
}
