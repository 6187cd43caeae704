package chart_test

import (
	"testing"

	"github.com/fluxstack/fluxstack/dev/testkit"
)

func TestADateOfNoTimeReadsTheClock(t *testing.T) {
	for _, use := range []string{`date "2006" .Release.Time`, `htmlDate ""`, `dateInZone "2006" 1.5 "UTC"`} {
		objects, err := app(configMap("a", "v: '{{ "+use+" }}'")).render(t, nil)
		testkit.OK(t, err)
		testkit.Contains(t, use+refusals(objects), "differs each time")
	}
	objects, err := app(configMap("a", `v: '{{ dateInZone "2006" 0 "UTC" }}'`)).render(t, nil)
	testkit.OK(t, err)
	testkit.Equal(t, objects[0].Body.String("data", "v"), "1970")
}
