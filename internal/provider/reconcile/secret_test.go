package reconcile

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/provider/wire"
)

const login, password, formerPassword = "Secret apps/login", `open"sesame`, "abracadabra"

// expectHidden fails the test if a text holds a password: plain, escaped or encoded.
func expectHidden(t *testing.T, text string) {
	t.Helper()
	for _, value := range []string{"sesame", encoded(password), formerPassword, encoded(formerPassword)} {
		if strings.Contains(text, value) {
			t.Errorf("%q shows in %s", value, text)
		}
	}
}

func (s *testStack) declareLogin(fields string, options ...option) *testStack {
	s.giveSecret(login, "password", password)
	return s.declare(object(login, fields, append(options, holdsValues)...))
}

func (s *testStack) declareSensitive(fields string) *testStack {
	s.values[web] = []Value{{JSON: quote(password), Sensitive: true}}
	return s.declare(object(web, fields))
}

func TestASecretIsComparedAndMendedWithNoValueInState(t *testing.T) {
	s := newStack(t).declareLogin("").apply()
	s.expectChanges(false)
	s.put("kubectl", login, fmt.Sprintf("data: {password: %q}", encoded(formerPassword)))
	s.expectChanges(true)
	expectHidden(t, s.state())
	testkit.Equal(t, s.apply().data(login), map[string]string{"password": encoded(password)})
	expectHidden(t, s.state())
}

func TestStateHasNoHashThatWouldConfirmAGuess(t *testing.T) {
	s := newStack(t).declareLogin("").apply()
	digest := s.groups["main"].Records[login].Digest
	s.giveSecret(login, "password", formerPassword)
	testkit.Equal(t, s.apply().groups["main"].Records[login].Digest, digest)
}

func TestARefreshShowsNoValueOfASecretThatIsDeclaredWithout(t *testing.T) {
	s := newStack(t).declareLogin("").apply()
	clear(s.secrets)
	s.declare(object(login, "metadata: {labels: {app: web}}")).expectChanges(true)
	expectHidden(t, s.state())
}

func TestAViewShowsNoSensitiveValue(t *testing.T) {
	cases(t, map[string]func(*testStack){
		"as it is declared":     func(*testStack) {},
		"as someone changed it": func(s *testStack) { s.put("kubectl", web, "data: {token: "+formerPassword+"}") },
		"in another field":      func(s *testStack) { s.put("kubectl", web, "data: {k: "+quote(password)+"}") },
		"once the slot is gone": func(s *testStack) {
			clear(s.values)
			s.declare(object(web, someData))
		},
		"once another group has it": func(s *testStack) {
			clear(s.values)
			s.file.Groups = map[string][]*wire.Object{"main": nil, "other": {object(web, someData)}}
			s.groups["other"] = State{}
		},
	}, func(t *testing.T, s *testStack, change func(*testStack)) {
		change(s.declareSensitive(`data: {k: v, token: "@input0@"}`).apply())
		testkit.OK(t, s.plan())
		for _, group := range s.groups {
			expectHidden(t, group.Views[web])
		}
	})
}

func TestAnErrorOfTheServerRepeatsNoSecretValue(t *testing.T) {
	type echo struct {
		declare func(*testStack)
		text    string
	}
	secret := func(s *testStack) { s.declareLogin("") }
	cases(t, map[string]echo{
		"plain":             {secret, password},
		"quoted":            {secret, fmt.Sprintf("%q", password)},
		"encoded":           {secret, encoded(password)},
		"a sensitive value": {func(s *testStack) { s.declareSensitive(`data: {token: "@input0@"}`) }, password},
	}, func(t *testing.T, s *testStack, c echo) {
		c.declare(s)
		s.fail(http.MethodPatch, "", apierrors.NewBadRequest("invalid value "+c.text))
		for _, err := range []error{s.plan(), s.applyPlan()} {
			testkit.Refused(t, err, "invalid value", "(sensitive value)")
			expectHidden(t, err.Error())
		}
	})
}

func TestOnlyOurOwnSecretIsReplacedWithNoRule(t *testing.T) {
	s := newStack(t)
	s.put("kubectl", login, "type: old")
	s.refuses(s.declareLogin("type: new").tryApply, "It was not made by this stack")
	s.declareLogin("type: old").apply()
	testkit.Equal(t, s.declareLogin("type: new").apply().get(login).String("type"), "new")
}

func placeholder(fields string) *wire.Object {
	return object(login, `data: {tls.crt: ""}, `+fields, func(o *wire.Object) { o.StandIns = []string{"data.tls.crt"} })
}

func TestABlankKeyKeepsWhatAControllerFilledIn(t *testing.T) {
	cases(t, map[string]func(s *testStack, fields string){
		"in a set": func(s *testStack, fields string) { s.declare(placeholder(fields)) },
		"in a chart": func(s *testStack, fields string) {
			s.release(shop, revision{objects: []kube.Map{manifest(login, `data: {tls.crt: ""}, `+fields)}})
		},
	}, func(t *testing.T, s *testStack, declare func(*testStack, string)) {
		declare(s, "metadata: {labels: {app: web}}")
		s.apply().put("controller", login, fmt.Sprintf("data: {tls.crt: %q}", encoded(password)))
		s.expectChanges(false)
		// The second mend would remove a key that the first had taken from the controller.
		for range 2 {
			s.put("kubectl", login, "metadata: {labels: {app: edited}}")
			s.expectChanges(true)
			testkit.Equal(t, s.apply().data(login)["tls.crt"], encoded(password))
		}
		expectHidden(t, s.state())
	})
}

func TestAKeyThatWeFilledIsBlankOnceItIsDeclaredSo(t *testing.T) {
	s := newStack(t).declare(object(login, "", holdsValues))
	s.giveSecret(login, "tls.crt", password)
	clear(s.apply().secrets)
	testkit.Equal(t, s.declare(placeholder("")).apply().data(login), map[string]string{"tls.crt": ""})
}

func TestAFieldThatBecomesSensitiveDoesNotShowItsLiveValue(t *testing.T) {
	s := newStack(t).declare(object(web, "data: {token: none}")).apply()
	s.put("kubectl", web, "data: {token: "+quote(password)+"}")
	s.declareSensitive(`data: {token: "@input0@"}`).expectChanges(true)
	expectHidden(t, s.state())
}
