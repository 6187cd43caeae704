// Package quiet turns off jsii's banners about Node's age. A Node older than 20 keeps its banner.
//
// jsii copies the environment while its packages initialize. This one imports only syscall, so Go
// initializes it before os, and thus before jsii.
package quiet

import "syscall"

func init() {
	for _, banner := range []string{"END_OF_LIFE", "DEPRECATED", "UNTESTED"} {
		_ = syscall.Setenv("JSII_SILENCE_WARNING_"+banner+"_NODE_VERSION", "20,21,22,23,24,25,26,27")
	}
}
