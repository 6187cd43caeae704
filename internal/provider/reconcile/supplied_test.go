package reconcile

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
	"github.com/fluxstack/fluxstack/dev/lab/sopstest"
	"github.com/fluxstack/fluxstack/dev/lab/tools"
	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/internal/provider/wire"
)

func (s *testStack) declareSupplied(origin wire.Origin) *testStack {
	return s.declare(s.supplied(login, "", "password", origin))
}

func TestAValueFollowsTheEnvironment(t *testing.T) {
	t.Setenv("CI_TOKEN", formerPassword)
	s := newCluster(t).stack("dev").declareSupplied(wire.Origin{Env: "CI_TOKEN"}).apply()
	s.expectChanges(false)
	t.Setenv("CI_TOKEN", password)
	outline, _ := s.session().Plan(t.Context(), "main", s.groups["main"], s.inputs())
	testkit.Equal(t, outline.Hidden, map[string]bool{login + ": password": true})
	testkit.Equal(t, s.apply().value(login, "password"), password)
	expectHidden(t, s.state())

	s.remove(login)
	s.fail(http.MethodPatch, "", apierrors.NewBadRequest("invalid value "+password))
	for _, err := range []error{s.plan(), s.applyPlan()} {
		testkit.Refused(t, err, "invalid value (sensitive value)")
	}
}

func TestAnEmptyVariableBlanksNoValueUnlessThatIsAllowed(t *testing.T) {
	t.Setenv("CI_TOKEN", password)
	s := newCluster(t).stack("dev").declareSupplied(wire.Origin{Env: "CI_TOKEN"}).apply()
	t.Setenv("CI_TOKEN", "")
	s.refuses(s.plan, "CI_TOKEN is unset or empty")
	s.refuses(s.applyPlan, "CI_TOKEN is unset or empty")
	// A destroy plans first.
	_, failures := s.session().Plan(t.Context(), "main", s.groups["main"], s.inputs())
	testkit.OK(t, errorOf(failures))
	s.declareSupplied(wire.Origin{Env: "CI_TOKEN", AllowEmpty: true})
	testkit.Equal(t, s.apply().data(login), map[string]string{"password": ""})
}

func TestAMissingVariableIsFoundBeforeTheClusterIsMade(t *testing.T) {
	t.Setenv("CI_TOKEN", "")
	s := newCluster(t).stack("dev").declareSupplied(wire.Origin{Env: "CI_TOKEN"})
	s.connection = nil
	testkit.Refused(t, s.plan(), "CI_TOKEN is unset or empty")
	testkit.OK(t, s.generateIn("one").plan())
}

func TestAKeyOfAMapVariableDoesNotHideASuppliedOne(t *testing.T) {
	s := newCluster(t).stack("dev").generateIn("one")
	s.giveSecret(copyIn("one"), "password", password)
	s.refuses(s.plan, "password is also in its mapVariable")
}

func TestLoginsAreJoinedFromTheEnvironmentAndTerraform(t *testing.T) {
	t.Setenv("CI_TOKEN", password)
	logins := map[string]wire.Login{
		"registry.example.com": {Username: wire.Origin{Input: "username 0"}, Password: wire.Origin{Env: "CI_TOKEN"}},
	}
	s := newCluster(t).stack("dev").declareSupplied(wire.Origin{Logins: logins})
	s.secrets[login] = Secret{Data: map[string]string{}, Unknown: []string{"username 0"}}
	s.expectChanges(true)
	s.giveSecret(login, "username 0", "robot")
	var config kube.Map
	testkit.OK(t, json.Unmarshal([]byte(s.apply().value(login, "password")), &config))
	testkit.Equal(t, config.StringMap("auths", "registry.example.com"),
		map[string]string{"username": "robot", "password": password, "auth": encoded("robot:" + password)})
	testkit.Equal(t, sortedKeys(s.data(login)), []string{"password"})
	s.expectChanges(false)
}

func TestAFileIsDecryptedOnceInARun(t *testing.T) {
	key := sopstest.NewKey(t)
	text := key.Encrypt("yaml", fmt.Sprintf("a: %q\nb: %q", password, encoded(formerPassword)))
	ciphertexts := regexp.MustCompile(`ENC\[.*\]`).FindAllString(text, 2)
	key.Use()
	counter := t.TempDir()
	calls := filepath.Join(counter, "calls")
	script := fmt.Sprintf("#!/bin/sh\nprintf x >>'%s'\nexec '%s/bin/sops' \"$@\"", calls, tools.Dir())
	testkit.OK(t, os.WriteFile(filepath.Join(counter, "sops"), []byte(script), 0o700))
	t.Setenv("PATH", counter)

	s := newCluster(t).stack("dev")
	s.file.Encrypted = map[string]wire.EncryptedFile{"id": {Name: "db.enc.yaml", Text: text}}
	s.file.Groups = map[string][]*wire.Object{
		"a": {s.supplied(login, "", "password", wire.Origin{File: "id", Ciphertext: ciphertexts[0]})},
		"b": {s.supplied(copyIn("apps"), "", "password", wire.Origin{File: "id", Ciphertext: ciphertexts[1], IsBase64: true})},
	}
	testkit.OK(t, s.applyPlan())
	testkit.Equal(t, testkit.Read(t, calls), "x")
	testkit.Equal(t, s.value(login, "password"), password)
	testkit.Equal(t, s.value(copyIn("apps"), "password"), formerPassword)
	expectHidden(t, s.state())

	s.declareSupplied(wire.Origin{File: "id", Ciphertext: ciphertexts[0], IsBase64: true})
	s.refuses(s.plan, "data.password in db.enc.yaml is not base64")
	s.declareSupplied(wire.Origin{File: "id", Ciphertext: "of another file"})
	s.refuses(s.plan, "sops did not return password in db.enc.yaml whole")
}
