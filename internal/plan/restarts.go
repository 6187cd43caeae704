package plan

import (
	"slices"

	"github.com/fluxstack/fluxstack/constructs/kit/apply"
	"github.com/fluxstack/fluxstack/internal/engine"
)

// watchConfig ties each workload that restarts on a change to the ConfigMaps and Secrets of the stack that it reads.
func (a *assembler) watchConfig(objects []*engine.Object, reads map[int][]int) {
	for i, workload := range objects {
		if !workload.RestartOnChange || !workload.RollsOut() {
			continue
		}
		for _, read := range reads[i] {
			switch config := objects[read]; {
			case config.Engine != apply.Native:
				a.problems = append(a.problems, workload.Problem(
					"reads %s, which engine native does not apply, so restartOnChange would miss its changes", config.ID))
			case !slices.Contains(workload.Reads, config):
				config.Watched = true
				workload.Reads = append(workload.Reads, config)
			}
		}
	}
}
