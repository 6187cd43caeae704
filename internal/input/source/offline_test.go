package source

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/fluxstack/fluxstack/dev/testkit"
)

func TestTheProgramsOwnRequestsPassDuringABuild(t *testing.T) {
	web := httptest.NewServer(http.NotFoundHandler())
	defer web.Close()
	building.Store(&guard{})
	defer building.Store(nil)
	response, err := http.Get(web.URL)
	testkit.OK(t, err)
	testkit.OK(t, response.Body.Close())
}
