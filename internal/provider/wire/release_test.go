package wire

import (
	"math/rand/v2"
	"strings"
	"testing"

	"helm.sh/helm/v4/pkg/strvals"

	"github.com/fluxstack/fluxstack/constructs/kit/kube"
)

func TestAValuePathLeadsWhereHelmPutsTheValue(t *testing.T) {
	random, pieces := rand.New(rand.NewPCG(1, 2)), []string{"a", "b", "é", " ", "/", ".", `\.`, `\`, ",", "=", "[0]", "{"}
	accepted := 0
	for range 5000 {
		var name strings.Builder
		for range 1 + random.IntN(5) {
			name.WriteString(pieces[random.IntN(len(pieces))])
		}
		steps := ValuePath(name.String())
		if steps == nil {
			continue
		}
		accepted++
		values, err := strvals.ParseString(name.String() + "=value")
		if err != nil || kube.Map(values).Get(steps...) != "value" {
			t.Fatalf("%q gives the steps %q, and Helm %v (%v)", name.String(), steps, values, err)
		}
	}
	if accepted < 500 {
		t.Errorf("only %d names were accepted", accepted)
	}
}
