package deploykey

import (
	"strconv"

	"github.com/fluxstack/fluxstack/constructs/kit"
	"github.com/fluxstack/fluxstack/constructs/kit/expr"
	"github.com/fluxstack/fluxstack/constructs/kit/tf"
)

const (
	// Periods are whole days, and take half of a key's life.
	fewestDays = 2
	mostDays   = 3650

	// today counts days, since Terraform cannot subtract times. Every month has 31, so a period may end early, never late.
	today = `sum([for unit, days in {YYYY = 372, M = 31, D = 1} : days * formatdate(unit, plantimestamp())])`
)

var gitLabWithExpiry = tf.Requirement{Source: "gitlabhq/gitlab", Version: ">= 18.1.0, < 20.0.0"}

// expire gives a registration an end, and has the rotation make a new key in each period of half that length.
// So the key has over half of its life left after any apply, and an apply replaces one that has run out.
func expire(b *kit.Builder, days int, rotation *tf.Resource, registration tf.Block) {
	key, isGitLab := registration.(*tf.GitLabKey)
	switch {
	case !isGitLab:
		b.Problems.Field("expiresInDays", "is only for a key that is registered with GitLab; elsewhere, change rotation")
		return
	case days < fewestDays || days > mostDays:
		b.Problems.Field("expiresInDays", "must be from %d to %d", fewestDays, mostDays)
		return
	}
	trigger := rotation.Block.(*tf.Trigger)
	trigger.TriggersReplace["expires_in_days"] = strconv.Itoa(days)
	trigger.TriggersReplace["period"] = expr.Ref("tostring(floor(%s / %s))", today, expr.Int(days/2))
	trigger.Input = expr.Ref(`timeadd(plantimestamp(), "%sh")`, expr.Int(days*24))
	ignoreChanges(trigger, "input")
	key.ExpiresAt = rotation.Ref("output")
	// A host may answer in its own time zone. A new end always comes with a new key.
	ignoreChanges(key, "expires_at")
}

func ignoreChanges(block tf.Block, attribute string) {
	meta := block.Common()
	if meta.Lifecycle == nil {
		meta.Lifecycle = &tf.Lifecycle{}
	}
	meta.Lifecycle.IgnoreChanges = append(meta.Lifecycle.IgnoreChanges, attribute)
}
