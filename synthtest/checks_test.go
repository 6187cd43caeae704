package synthtest_test

import (
	"encoding/base64"
	"strings"
	"testing"

	"github.com/fluxstack/fluxstack/dev/testkit"
	"github.com/fluxstack/fluxstack/synthtest"
)

func TestAssertAbsentFindsAValueHoweverItIsEncoded(t *testing.T) {
	const password = "p\"a${s}s\\wörd\n<1>"
	for _, name := range engines {
		for _, kind := range []string{"ConfigMap", "Secret"} {
			got := failures(t, func(t testing.TB) {
				synthtest.Synth(t, holding(kind, "x"+password+"y", name)).AssertAbsent("absent", password)
			})
			if !strings.Contains(got, "holds value 2") || strings.Contains(got, "value 1") || strings.Contains(got, "wörd") {
				t.Errorf("%s through %s: %q", kind, name, got)
			}
		}
	}
}

func TestAssertAbsentFindsAShortValueInsideASecret(t *testing.T) {
	testkit.Contains(t, failures(t, func(t testing.TB) {
		synthtest.Synth(t, holding("Secret", "pin=4711;", "")).AssertAbsent("4711")
	}), "holds value 1")
}

func TestAssertAbsentFindsAValueInsideLongerBase64(t *testing.T) {
	for _, before := range []string{"", "a", "ab"} {
		text := "Basic " + base64.StdEncoding.EncodeToString([]byte(before+"correct horse!"))
		testkit.Contains(t, failures(t, func(t testing.TB) {
			synthtest.Synth(t, holding("ConfigMap", text, "")).AssertAbsent("correct horse")
		}), "holds value 1")
	}
}

func TestAssertAbsentRefusesAnEmptyValue(t *testing.T) {
	testkit.Equal(t, failures(t, func(t testing.TB) {
		synthtest.Synth(t, holding("ConfigMap", "", "")).AssertAbsent("")
	}), "value 1 is empty, so its absence cannot be checked")
}
