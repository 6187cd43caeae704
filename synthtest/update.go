package synthtest

import (
	"flag"
	"os"
	"testing"
)

var update bool

// Many test packages define -update themselves, and defining it twice panics. So the argument is renamed to
// a flag of ours, which passes it on.
func init() {
	const ours = "synthtest.update"
	flag.BoolFunc(ours, "rewrite synthtest's snapshots; -update does the same", func(value string) error {
		if update = value == "true"; flag.Lookup("update") == nil {
			return nil
		}
		return flag.Set("update", value)
	})
	for i, argument := range os.Args {
		if testing.Testing() && (argument == "-update" || argument == "--update" || argument == "-update=true") {
			os.Args[i] = "-" + ours
		}
	}
}

// Updating reports whether snapshots are being rewritten: by -update or, where some packages lack that flag,
// by FLUXSTACK_UPDATE=1.
func Updating() bool { return update || os.Getenv("FLUXSTACK_UPDATE") == "1" }
