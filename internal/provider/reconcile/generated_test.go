package reconcile

import (
	"context"
	"encoding/base64"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/provider/api"
	"github.com/fluxstack/fluxstack/internal/provider/wire"
)

func copyIn(namespace string) string { return "Secret " + namespace + "/db" }

// generatedSecret is the Secret db, with the generated key password.
type generatedSecret struct {
	rotation, fields string
	length           int
}

// declareCopies takes a group's namespaces for each of the groups a, b and so on.
func (s *testStack) declareCopies(secret generatedSecret, groups ...[]string) *testStack {
	origin := wire.Origin{Length: max(secret.length, 16), Namespaces: slices.Sorted(slices.Values(slices.Concat(groups...)))}
	note := compact(map[string]string{"password": secret.rotation})
	fields := fmt.Sprintf("metadata: {annotations: {%s: %q}}, %s", wire.RotationsAnnotation, note, secret.fields)
	s.file.Groups = map[string][]*wire.Object{}
	for i, namespaces := range groups {
		group := string(rune('a' + i))
		s.file.Groups[group] = nil
		for _, namespace := range namespaces {
			s.put("kube-apiserver", "Namespace "+namespace, "metadata: {labels: {made: early}}")
			s.file.Groups[group] = append(s.file.Groups[group], s.supplied(copyIn(namespace), fields, "password", origin))
		}
	}
	return s
}

func (s *testStack) generateIn(namespaces ...string) *testStack {
	return s.declareCopies(generatedSecret{}, namespaces)
}

func (s *testStack) supplied(name, fields, key string, origin wire.Origin) *wire.Object {
	s.secrets[name] = Secret{Data: map[string]string{}}
	return object(name, fields, holdsValues, func(o *wire.Object) { o.Supplied = map[string]wire.Origin{key: origin} })
}

func (c *testCluster) value(name, key string) string {
	decoded, _ := base64.StdEncoding.DecodeString(c.data(name)[key])
	return string(decoded)
}

// sharedPassword fails the test unless the copies all have the same value.
func (s *testStack) sharedPassword(namespaces ...string) string {
	s.t.Helper()
	first := s.value(copyIn(namespaces[0]), "password")
	for _, namespace := range namespaces {
		if value := s.value(copyIn(namespace), "password"); value != first || value == "" {
			s.t.Fatalf("%s has %q, and %s has %q", namespaces[0], first, namespace, value)
		}
	}
	return first
}

func TestAValueIsGeneratedByTheApplyAndStoredNowhereElse(t *testing.T) {
	s := newStack(t).generateIn("one", "two")
	s.expectChanges(true)
	s.expect(isGone, copyIn("one"))
	made := s.apply().sharedPassword("one", "two")
	testkit.Equal(t, regexp.MustCompile(`^[A-Za-z0-9]{16}$`).MatchString(made), true)
	s.expectChanges(false)
	testkit.Equal(t, strings.Contains(s.state(), made) || strings.Contains(s.state(), encoded(made)), false)
	testkit.Equal(t, newCluster(t).stack("dev").generateIn("one").apply().sharedPassword("one") == made, false)
}

func TestAGeneratedValueIsKept(t *testing.T) {
	both := []string{"one", "two"}
	cases(t, map[string]func(s *testStack) (holders []string){
		"with another length": func(s *testStack) []string {
			s.declareCopies(generatedSecret{length: 40}, both).expectChanges(false)
			return both
		},
		"with state lost": func(s *testStack) []string {
			s.inventory, s.groups = Inventory{}, map[string]State{}
			return both
		},
		"with a namespace added in front": func(s *testStack) []string {
			s.generateIn("early", "one", "two")
			return []string{"early", "one", "two"}
		},
		"with a copy deleted": func(s *testStack) []string {
			s.remove(copyIn("one"))
			return both
		},
		"with the first namespace removed": func(s *testStack) []string {
			s.generateIn("two")
			return []string{"two"}
		},
		"with every namespace replaced, in another group": func(s *testStack) []string {
			s.declareCopies(generatedSecret{}, nil, []string{"three"})
			return []string{"three"}
		},
		"with every namespace replaced, and no right to list": func(s *testStack) []string {
			s.generateIn("three").onRequest(func(_, name string) error {
				if name == nameOf("Secret", "", "") {
					return errForbidden
				}
				return nil
			})
			return []string{"three"}
		},
		"with the copies moved between groups": func(s *testStack) []string {
			s.declareCopies(generatedSecret{}, []string{"two"}, []string{"one"})
			return both
		},
		"with its note damaged": func(s *testStack) []string {
			for _, namespace := range both {
				s.put("kubectl", copyIn(namespace), "metadata: {annotations: {"+wire.RotationsAnnotation+": oops}}")
			}
			return both
		},
		"with a new type, which replaces the Secret": func(s *testStack) []string {
			s.declareCopies(generatedSecret{fields: "type: new"}, both)
			return both
		},
	}, func(t *testing.T, s *testStack, change func(*testStack) []string) {
		made := s.generateIn(both...).apply().sharedPassword(both...)
		holders := change(s)
		testkit.Equal(t, s.apply().sharedPassword(holders...), made)
		s.expectChanges(false)
	})
}

func TestAnExistingValueIsAdoptedWhateverTheRotation(t *testing.T) {
	s := newStack(t).declareCopies(generatedSecret{rotation: "2027"}, []string{"one", "two"})
	s.put("kubectl", copyIn("two"), fmt.Sprintf("data: {password: %q}", encoded(password)))
	testkit.Equal(t, s.apply().sharedPassword("one", "two"), password)
}

func TestANamesakeThatIsNotLeavingThisStackGivesNoValue(t *testing.T) {
	s := newStack(t).generateIn("one").apply()
	s.stack("other").generateIn("theirs").apply()
	ours := s.file.Groups["a"]
	s.generateIn("two").file.Groups["b"] = ours
	s.apply()
	for _, namespace := range []string{"one", "theirs"} {
		testkit.Equal(t, s.sharedPassword("two") == s.sharedPassword(namespace), false)
	}
}

func TestCopiesThatDisagreeStopThePlanUntilARotation(t *testing.T) {
	s := newStack(t).generateIn("one", "two").apply()
	s.put("kubectl", copyIn("two"), fmt.Sprintf("data: {password: %q}", encoded(password)))
	for _, step := range []func() error{s.plan, s.applyPlan} {
		s.refuses(step, "password has one value in one, and another in two")
		expectHidden(t, step().Error())
	}
	s.declareCopies(generatedSecret{rotation: "2"}, []string{"one", "two"})
	testkit.Equal(t, s.apply().sharedPassword("one", "two") == password, false)
}

func TestAnAddedNamespaceKeepsAValueOfItsOwn(t *testing.T) {
	s := newStack(t).generateIn("one").apply().generateIn("one", "two")
	s.put("kubectl", copyIn("two"), fmt.Sprintf("data: {password: %q}", encoded(password)))
	s.refuses(s.tryApply, "password has one value in one, and another in two")
	s.declareCopies(generatedSecret{rotation: "2"}, []string{"one", "two"})
	testkit.Equal(t, s.apply().sharedPassword("one", "two") == password, false)
}

func TestALeavingNamesakeGivesNoValueThatWasNotGenerated(t *testing.T) {
	s := newStack(t).generateIn("one")
	s.giveSecret(copyIn("one"), "password", password)
	s.declare(object(copyIn("one"), "", holdsValues)).apply()
	testkit.Equal(t, s.generateIn("two").apply().sharedPassword("two") == password, false)
}

func TestACopyThatCannotBeReadIsNotTakenForAbsent(t *testing.T) {
	s := newStack(t).generateIn("two").apply().declareCopies(generatedSecret{}, []string{"one"}, []string{"two"})
	s.fail(http.MethodGet, copyIn("two"), errForbidden)
	s.refuses(s.applyPlan, "no right to it")
}

func TestAnInterruptionDoesNotLoseAValueWhileItsSecretIsReplaced(t *testing.T) {
	s := newStack(t).generateIn("one").apply()
	made := s.sharedPassword("one")
	s.declareCopies(generatedSecret{fields: "type: new"}, []string{"one"})
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	s.onRequest(func(method, _ string) error {
		if method == http.MethodDelete {
			interrupt()
		}
		return nil
	})
	s.session().Apply(ctx, "a", s.groups["a"], s.inputs())
	testkit.Equal(t, s.get(copyIn("one")).String("type"), "new")
	testkit.Equal(t, s.sharedPassword("one"), made)
}

// Each round regroups the copies, may rotate, and has an apply fail at one copy before another finishes the job.
func TestAnApplyThatIsCutOffMakesNoSecondValue(t *testing.T) {
	random, s, all := testkit.Random(), newStack(t), []string{"one", "two", "three", "four"}
	secret, last := generatedSecret{}, ""
	for round := range 12 {
		rotates := round == 0 || random.IntN(2) == 0
		if rotates {
			secret.rotation = fmt.Sprint(round)
		}
		random.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
		namespaces := slices.Clone(all[:2+random.IntN(3)])
		s.declareCopies(secret, namespaces[:1], namespaces[1:])
		blocked, written := namespaces[random.IntN(len(namespaces))], map[string]bool{}
		s.onWrite(func(o *api.Object, isDryRun bool) error {
			if isDryRun || o.GetKind() != "Secret" {
				return nil
			}
			if o.GetNamespace() == blocked {
				return errRejected
			}
			written[kube.Map(o.Object).String("data", "password")] = true
			return nil
		})
		_ = s.tryApply() // it fails if the blocked copy is due
		s.onWrite(nil)
		now := s.apply().sharedPassword(namespaces...)
		delete(written, encoded(now))
		testkit.Equal(t, len(written), 0)
		testkit.Equal(t, now != last, rotates)
		s.expectChanges(false)
		last = now
	}
}
