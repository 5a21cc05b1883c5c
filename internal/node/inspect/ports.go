//go:build linux

package inspect

import (
	"cmp"
	"os"
	"slices"
	"strconv"
	"strings"

	"boatyard.io/boatyard/api/v1beta1"
	"boatyard.io/boatyard/internal/node/host"
	"boatyard.io/boatyard/internal/node/protocol"
)

// listeners finds who uses the ports that any role needs.
func listeners(h *host.Host) []protocol.Listener {
	needed := new(protocol.Cluster).Ports(v1beta1.Roles{v1beta1.RoleControlPlane, v1beta1.RoleEtcd, v1beta1.RoleWorker})
	var found []protocol.Listener
	for _, table := range []string{"tcp", "tcp6", "udp", "udp6"} {
		for line := range strings.Lines(h.Read("/proc/net/" + table)) {
			port, inode, listening := parseSocket(line, strings.HasPrefix(table, "udp"))
			if listening && needed[port] != "" {
				delete(needed, port)
				found = append(found, protocol.Listener{Port: port, Process: socketOwner(h, inode)})
			}
		}
	}
	slices.SortFunc(found, func(a, b protocol.Listener) int { return cmp.Compare(a.Port.Number, b.Port.Number) })
	return found
}

// parseSocket reads a line of /proc/net/tcp or its siblings. A UDP socket takes its port in any state.
func parseSocket(line string, udp bool) (port protocol.Port, inode string, listening bool) {
	const local, state, inodeColumn, tcpListen = 1, 3, 9, "0A"
	fields := strings.Fields(line)
	if len(fields) <= inodeColumn {
		return port, "", false
	}
	_, hex, _ := strings.Cut(fields[local], ":")
	number, err := strconv.ParseUint(hex, 16, 16)
	return protocol.Port{Number: int32(number), UDP: udp}, fields[inodeColumn], err == nil && (udp || fields[state] == tcpListen)
}

// socketOwner searches every process, which only a port in the way is worth.
func socketOwner(h *host.Host, inode string) string {
	for _, process := range h.Glob("/proc/[0-9]*") {
		for _, descriptor := range h.Glob(process + "/fd/*") {
			if target, _ := os.Readlink(h.Path(descriptor)); target == "socket:["+inode+"]" {
				return strings.TrimSpace(h.Read(process+"/comm")) + " (process " + strings.TrimPrefix(process, "/proc/") + ")"
			}
		}
	}
	return ""
}
