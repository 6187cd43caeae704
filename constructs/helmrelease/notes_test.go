package helmrelease

import (
	"testing"

	"github.com/fluxstack/fluxstack/dev/testkit"
)

func TestTheNotesOfAnArchiveAndOfItsSubchartsAreSilenced(t *testing.T) {
	subchart := chartFiles{"Chart.yaml": []byte("name: db"), "templates/NOTES.txt": []byte("inner")}
	chart := chartFiles{
		"templates/NOTES.txt": []byte("outer"), "files/templates/NOTES.txt": []byte("data"),
		"charts/db.tgz": subchart.pack(),
	}
	budget := int64(maxUnpackedBytes)
	_, silenced, err := silenceArchive(chart.pack(), &budget)
	testkit.OK(t, err)
	outer, err := unpack(silenced, &budget)
	testkit.OK(t, err)
	inner, err := unpack(outer["charts/db.tgz"], &budget)
	testkit.OK(t, err)
	for notes, files := range map[string]chartFiles{"outer": outer, "inner": inner} {
		testkit.Equal(t, string(files["templates/NOTES.txt"]), quietNotes)
		testkit.Equal(t, string(files["templates/"+quietNotesName]), notes)
	}
	testkit.Equal(t, string(outer["files/templates/NOTES.txt"]), "data")
}

func TestAnArchiveThatUnpacksPastTheLimitIsRefused(t *testing.T) {
	_, _, err := silenceArchive(chartFiles{"large": make([]byte, 2000)}.pack(), new(int64(1000)))
	testkit.Refused(t, err, "more than Helm's limit")
}
