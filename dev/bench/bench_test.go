package main

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

func TestGeneratedAppsAreEqualPartsMarkedAndAlwaysTheSame(t *testing.T) {
	text := oneStream(40)
	kinds := map[string]int{}
	for _, object := range parse([]byte(text)) {
		kinds[object.GetKind()]++
	}
	want := map[string]int{"Namespace": 4, "ServiceAccount": 10, "ConfigMap": 10, "Service": 10, "Deployment": 10}
	if !maps.Equal(kinds, want) {
		t.Errorf("got %v, want %v", kinds, want)
	}
	if marks := countMarks([]byte(text), []byte(text)); marks != 40 {
		t.Errorf("got %d marks, want 40", marks)
	}
	if text != oneStream(40) || strings.Contains(text, "%!") {
		t.Errorf("the text varies or is malformed:\n%s", text)
	}
}

func TestParseOpensListsAndSkipsEmptyDocuments(t *testing.T) {
	objects := parse([]byte("# nothing\n---\nkind: List\nitems: [{kind: A}, {kind: B}]\n---\nkind: C\n"))
	if len(objects) != 3 || objects[1].GetKind() != "B" {
		t.Errorf("got %v", objects)
	}
}

func TestTheTableHoldsMediansAndJudgesOnlyWhatWasMeasured(t *testing.T) {
	var all results
	all.add("a", []sample{
		{values: [3]float64{9, 100, 0}}, {values: [3]float64{1, 400, 0}}, {values: [3]float64{2, 350, 0}},
	})
	all.add("b", []sample{{values: [3]float64{4, 10, 1}}, {values: [3]float64{8, 10, 1}}})
	all.add("c", []sample{{step: "destroy", values: [3]float64{1, 1, 1}}})
	all.of("d").failed = true
	got := table(row{name: "x", goals: []goal{
		faster("a", "b", 3), {metric: memory, of: "a", atMost: 300}, faster("a", "d", 1), faster("absent", "b", 1),
	}}, all)
	const want = `
### x

| Way | Time | Range | Runs | Peak memory | State |
|---|--:|--:|--:|--:|--:|
| a | 2.00 s | 1.00 to 9.00 | 3 | 350 MB | - |
| b | 6.00 s | 4.00 to 8.00 | 2 | 10 MB | 1.00 MB |
| c, destroy | 1.00 s | 1.00 to 1.00 | 1 | 1 MB | 1.00 MB |
| d | **failed** | | | | |

| Figure | Measured | Goal | Met |
|---|--:|--:|---|
| Time: b ÷ a | 3.00x | at least 3.00x | yes |
| Memory: a | 350 MB | at most 300 MB | **no** |
`
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestEveryGoalNamesSidesOfItsRow(t *testing.T) {
	for _, r := range allRows() {
		for _, g := range r.goals {
			for _, name := range []string{g.of, g.over} {
				name, _, _ = strings.Cut(name, ", ")
				if name != "" && !slices.ContainsFunc(r.sides, func(s side) bool { return s.name == name }) {
					t.Errorf("%s has no side %q", r.name, name)
				}
			}
		}
	}
}

func TestASlowRowRunsOnlyWhenNamed(t *testing.T) {
	for pattern, want := range map[string]int{
		"go-run": 1, "width/go-run-cold": 1, "go-run-warm|width/go-run-cold": 2, "absent": 0, "(": 0,
	} {
		if rows, err := pick(allRows(), pattern, ""); len(rows) != want || (err != nil) != (want == 0) {
			t.Errorf("%q picks %d rows (%v), want %d", pattern, len(rows), err, want)
		}
	}
}

func TestStatusBytesReadsKibibytes(t *testing.T) {
	const status = "Name:\tnode\nVmHWM:\t    4 kB\nVmRSS:\t    2 kB\n"
	got := [3]int{statusBytes(status, "VmRSS"), statusBytes(status, "VmHWM"), statusBytes("", "VmRSS")}
	if got != [3]int{2048, 4096, 0} {
		t.Errorf("got %v", got)
	}
}
