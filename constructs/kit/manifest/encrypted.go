package manifest

import "github.com/fluxstack/fluxstack/constructs/kit"

func (o *Object) openEncrypted(*kit.Builder) {}
