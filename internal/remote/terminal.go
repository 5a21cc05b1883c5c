package remote

import (
	"context"
	"io"
	"strings"
)

const (
	markFolder = "boatyard:folder="
	markOpened = "boatyard:opened"
)

// relayScript joins its session's three streams to FIFOs in a private folder.
//
// No open may block, or a lost connection would leave the script behind: each FIFO
// is held open both ways (3) while the end that is needed is opened. The relay then
// waits for a line, which says that the other ends are open too, and which also
// fails to come when the connection is lost. Either way the folder can go. Each
// FIFO ends up with one holder on this side, so that EOF and EPIPE get through.
const relayScript = `b=boatyard; export LC_ALL=C
d=$(mktemp -d /tmp/boatyard.XXXXXXXX 2>/dev/null || mktemp -d /dev/shm/boatyard.XXXXXXXX) || exit
trap 'rm -rf "$d"' EXIT; trap 'exit 1' PIPE
mkfifo -m 600 "$d/in" "$d/out" "$d/err" || exit
exec 3<>"$d/in" 4>"$d/in" 3<>"$d/out" 5<"$d/out" 3<>"$d/err" 6<"$d/err" 3<&0
echo "$b:folder=$d"
read -r _ || exit
rm -rf "$d"; trap - EXIT PIPE
cat <&3 >&4 2>/dev/null 5<&- 6<&- &
exec 4>&-
cat <&6 >&2 5<&- &
exec cat <&5 6<&-`

// onTerminal returns a script that runs script with the relay's FIFOs as its streams.
func onTerminal(folder, script string) string {
	return `b=boatyard; d=` + quote(folder) + `
exec 3<"$d/in" 4>"$d/out" 5>"$d/err"
echo "$b:opened"
(` + script + `) <&3 >&4 2>&5 3<&- 4>&- 5>&-`
}

// spawnOnTerminal runs a script that has a controlling terminal, as sudo's requiretty
// demands. Binary data does not survive a terminal, so the script's streams, and with
// them the password, go through a second session. The result acts like spawn's.
func (j *job) spawnOnTerminal(ctx context.Context, script string) (*process, error) {
	relay, err := j.conn.spawn(ctx, relayScript, false)
	if err != nil {
		return nil, err
	}
	if said, ok := j.expect(relay, markFolder); !ok {
		return nil, j.notStarted(relay, said+readTail(relay.stderr))
	}
	folder, err := relay.stdout.ReadString('\n')
	if err != nil {
		return nil, j.conn.lost()
	}
	terminal, err := j.conn.spawn(ctx, onTerminal(strings.TrimSuffix(folder, "\n"), script), true)
	if err != nil {
		return nil, err
	}
	if said, ok := j.expect(terminal, markOpened); !ok {
		return nil, j.notStarted(terminal, said)
	}
	if _, err := io.WriteString(relay.stdin, "\n"); err != nil {
		return nil, j.conn.lost()
	}
	// sudo says some things to the terminal rather than to its standard error.
	shown := make(chan string, 1)
	go func() { shown <- readTail(terminal.stdout) }()
	j.shown = shown
	return &process{stdin: relay.stdin, stdout: relay.stdout, stderr: relay.stderr, wait: terminal.wait}, nil
}
