package remote

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestADownloadShowsProgressOnlyOnceItIsSlow(t *testing.T) {
	var log strings.Builder
	meter := &progress{store: &Store{Log: &log}, address: "URL", shown: time.Now().Add(time.Hour)}
	_, _ = fmt.Fprint(meter, strings.Repeat("x", 1<<10))
	meter.shown = time.Now().Add(-progressEvery)
	_, _ = fmt.Fprint(meter, strings.Repeat("x", 1<<10))
	if want := "Downloading URL: 2 KiB\n"; log.String() != want {
		t.Errorf("logged %q, want %q", log.String(), want)
	}
}
