// Package safeurl keeps credentials out of the URLs that end up in state, plans and the lock file.
package safeurl

import "regexp"

var (
	// forcedGetter is how a Terraform source picks its protocol, as in git::https://host.
	forcedGetter = regexp.MustCompile(`^\s*\w+::`)
	// sshUser is the only part before an @ that cannot be a token.
	sshUser = regexp.MustCompile(`(?i)^\s*(git\+)?ssh://[^/:@]*@`)

	login = regexp.MustCompile(`^[^/]*://[^/]*@`)
	// slashedPassword follows a colon, and is no port.
	slashedPassword = regexp.MustCompile(`^[^/]*://[^/:\[]*:\d*[^\d/@][^@]*@`)
	// barePassword is in an address with no scheme.
	barePassword = regexp.MustCompile(`^[^/@:]+:[^/@]+@`)
	// sshKey is how a Terraform source takes a whole private key.
	sshKey = regexp.MustCompile(`[?&]sshkey=`)
)

// HoldsCredentials reports whether a URL, a Terraform source or an scp-like address may hold a password, a token or
// a key. A user's name counts too, but for SSH, since hosts take a token in its place.
//
// Call it before parsing: a parser takes some passwords for a port or a path, and quotes them in its error.
func HoldsCredentials(address string) bool {
	address = forcedGetter.ReplaceAllString(address, "")
	address = sshUser.ReplaceAllString(address, "ssh://")
	return login.MatchString(address) || slashedPassword.MatchString(address) ||
		barePassword.MatchString(address) || sshKey.MatchString(address)
}
