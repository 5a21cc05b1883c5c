package remote

import (
	"fmt"
	"strings"
)

// The words by which scripts and sudo speak to this package. A script puts each
// together from two halves, so that a shell or sudo that echoes its command line
// never says one by accident.
const (
	markStarted = "boatyard:started\n"
	markPrompt  = "boatyard:password"
	noSudo      = "boatyard:no-sudo"
)

// quote makes text one word for a POSIX shell.
func quote(text string) string {
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// forLoginShell returns a command line that runs a POSIX script, whatever the
// login shell is. No quoting of ', \, ! or a line break is common to sh, csh and
// fish, so these travel as octal escapes that printf undoes. So do colons, lest
// a shell that traces its command line repeat a mark that is in an argument.
func forLoginShell(script string) string {
	var escaped strings.Builder
	for _, b := range []byte(script) {
		if b < ' ' || b > '~' || strings.IndexByte(`'\!%:`, b) >= 0 {
			fmt.Fprintf(&escaped, `\%03o`, b)
		} else {
			escaped.WriteByte(b)
		}
	}
	return `exec /bin/sh -c 'eval "$(printf "$1")"' sh '` + escaped.String() + `'`
}

// asRoot returns a script that becomes root, prints markStarted on both outputs and
// becomes the command.
//
// The command ignores hang-ups, so that the loss of a terminal is no different from
// the loss of a pipe: it is not killed in the middle of a change. The C locale keeps
// sudo's messages in the language that notStarted reads.
func asRoot(args []string, havePassword bool) string {
	const announce = `trap "" HUP; echo "$0:started" >&2; echo "$0:started"; exec "$@"`
	words := make([]string, len(args))
	for i, arg := range args {
		words[i] = quote(arg)
	}
	ask := "-n"
	if havePassword {
		ask = `-S -p "$b:password"`
	}
	return `b=boatyard; export LC_ALL=C
set -- /bin/sh -c ` + quote(announce) + ` "$b" ` + strings.Join(words, " ") + `
[ "$(id -u)" = 0 ] && exec "$@"
command -v sudo >/dev/null || { echo "$b:no-sudo" >&2; exit 127; }
exec sudo ` + ask + ` -- "$@"`
}
