package bundle

import (
	"fmt"
	"path"
	"strings"
)

// parseChecksum finds the SHA-256 of file in a checksum list. Kubernetes publishes
// a digest alone, containerd and the CNI plugins a line of sha256sum's output, and
// runc many such lines inside a PGP signature.
func parseChecksum(list, file string) (string, error) {
	if alone := strings.ToLower(strings.TrimSpace(list)); digestPattern.MatchString(alone) {
		return alone, nil
	}
	var found string
	for line := range strings.Lines(list) {
		fields := strings.Fields(line)
		if len(fields) != 2 || path.Base(strings.TrimPrefix(fields[1], "*")) != file {
			continue
		}
		digest := strings.ToLower(fields[0])
		if !digestPattern.MatchString(digest) {
			continue
		}
		if found != "" && found != digest {
			return "", fmt.Errorf("it has two different checksums for %s", file)
		}
		found = digest
	}
	if found == "" {
		return "", fmt.Errorf("it has no SHA-256 checksum for %s", file)
	}
	return found, nil
}
