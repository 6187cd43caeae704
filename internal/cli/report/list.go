package report

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/fluxstack/fluxstack/constructs/problem"
	"github.com/fluxstack/fluxstack/internal/cdk"
	"github.com/fluxstack/fluxstack/internal/plan"
)

// Row is one object, or one resource that applies none.
type Row struct {
	Stack     string `json:"stack"`
	Group     string `json:"group,omitempty"`
	Kind      string `json:"kind,omitempty"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name,omitempty"`
	Address   string `json:"address"`
	File      string `json:"file,omitempty"`
	Line      int    `json:"line,omitempty"`

	title string
}

// Rows lists the stacks' content in apply order.
func Rows(stacks []cdk.Assembled) []Row {
	rows := []Row{}
	for _, stack := range stacks {
		for _, step := range stack.Steps {
			if step.Resource == nil {
				continue
			}
			address := step.Address()
			for _, o := range step.Objects {
				rows = append(rows, Row{
					Stack: stack.Name, Group: o.Group, Kind: o.Kind, Namespace: o.Namespace, Name: o.Name,
					Address: address, File: o.Position.File, Line: o.Position.Line, title: o.String(),
				})
			}
			if step.Objects == nil {
				position := step.Position()
				rows = append(rows, Row{
					Stack: stack.Name, Address: address, File: position.File, Line: position.Line, title: title(step),
				})
			}
		}
	}
	return rows
}

func title(step *plan.Step) string {
	if release := step.Resource.Release(); release != nil && len(step.Objects) != 1 {
		return "Helm release " + release.Namespace + "/" + release.Name
	}
	if len(step.Objects) == 1 || step.Awaits != nil {
		return step.String()
	}
	return step.Resource.Block.Type()
}

// List writes rows as a table.
func List(w io.Writer, rows []Row) error {
	buffered := bufio.NewWriter(w)
	table := tabwriter.NewWriter(buffered, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, "STACK\tOBJECT\tSOURCE\tADDRESS")
	for _, row := range rows {
		position := problem.Position{File: row.File, Line: row.Line}
		_, _ = fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", row.Stack, row.title, position, row.Address)
	}
	_ = table.Flush()
	return buffered.Flush()
}

// JSON writes rows as a JSON array.
func JSON(w io.Writer, rows []Row) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(rows)
}

var mermaidEscaper = strings.NewReplacer("#", "#35;", `"`, "#quot;", "<", "#lt;", ">", "#gt;")

// Graph writes a Mermaid flowchart whose arrows lead from what comes first to what waits for it.
func Graph(w io.Writer, stacks []cdk.Assembled) error {
	out := bufio.NewWriter(w)
	write := func(format string, args ...any) { _, _ = fmt.Fprintf(out, format, args...) }
	write("flowchart LR\n")
	numbers := map[*plan.Step]int{}
	for i, stack := range stacks {
		write("  subgraph s%d[\"%s\"]\n", i, mermaidEscaper.Replace(stack.Name))
		awaited := awaitedSteps(stack.Steps)
		for _, step := range stack.Steps {
			numbers[step] = len(numbers)
			switch {
			case step.Resource != nil:
				write("    n%d[\"%s\"]\n", numbers[step], mermaidEscaper.Replace(title(step)))
			case awaited[step]:
				write("    n%d([\"%s\"])\n", numbers[step], mermaidEscaper.Replace(step.String()))
			default:
				continue
			}
			for _, first := range step.WaitsFor {
				write("    n%d --> n%d\n", numbers[first], numbers[step])
			}
		}
		write("  end\n")
	}
	return out.Flush()
}

// awaitedSteps leaves out the gates that nothing waits for.
func awaitedSteps(steps []*plan.Step) map[*plan.Step]bool {
	awaited := map[*plan.Step]bool{}
	for _, step := range slices.Backward(steps) {
		for _, first := range step.WaitsFor {
			awaited[first] = awaited[first] || step.Resource != nil || awaited[step]
		}
	}
	return awaited
}
