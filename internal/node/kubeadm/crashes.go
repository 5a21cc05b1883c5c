package kubeadm

import (
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"boatyard.io/boatyard/internal/fault"
	"boatyard.io/boatyard/internal/node/host"
	"boatyard.io/boatyard/internal/node/protocol"
)

// crashLoop is how many starts of a container mean that it will not stay up. With the
// kubelet's back-off they take about half a minute.
const crashLoop = 4

// watchForCrashes runs work, and ends it early if a static pod keeps crashing. A wrong
// flag then shows as the component's own words, not as a time-out minutes later.
func watchForCrashes(ctx context.Context, h *host.Host, r *protocol.Request, work func(context.Context) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	done := make(chan error, 1)
	// The kubelet writes one log file for each start of a container.
	starts := func(pod staticPod) []string {
		logs, _ := filepath.Glob(h.Path("/var/log/pods/kube-system_" + string(pod.name) + "-" + r.Machine.Name + "_*/*/*.log"))
		return logs
	}
	pods := staticPods(r)
	old, seen := make([][]string, len(pods)), make([][]string, len(pods))
	for i, pod := range pods {
		old[i] = starts(pod)
	}
	go func() { done <- work(ctx) }()

	ticker := time.NewTicker(500 * time.Millisecond)
	defer ticker.Stop()
	for {
		select {
		case err := <-done:
			return err
		case <-ticker.C:
		}
		for i, pod := range pods {
			for _, log := range starts(pod) {
				if !slices.Contains(old[i], log) && !slices.Contains(seen[i], log) {
					seen[i] = append(seen[i], log)
				}
			}
			if len(seen[i]) >= crashLoop {
				cancel()
				<-done
				return fault.New("%s keeps crashing: %s", pod.name, lastWords(seen[i][len(seen[i])-2])).
					WithFix("correct its parameters, arguments or files in the spec; its logs are in /var/log/pods on the host")
			}
		}
	}
}

// lastWords picks from the end of a container's log the line that most likely says why it ended.
func lastWords(log string) string {
	const tail = 256 << 10
	file, err := os.Open(log)
	if err != nil {
		return err.Error()
	}
	defer file.Close()
	_, _ = file.Seek(-tail, io.SeekEnd) // A shorter file is read from its start.
	data, err := io.ReadAll(file)
	if err != nil {
		return err.Error()
	}
	var last, telling string
	for line := range strings.Lines(string(data)) {
		// Each line starts with a time, a stream and a tag.
		if fields := strings.SplitN(strings.TrimSpace(line), " ", 4); len(fields) == 4 {
			last = fields[3]
			if strings.HasPrefix(last, "Error:") || strings.HasPrefix(last, "flag provided") || strings.HasPrefix(last, "invalid value") {
				telling = last
			}
		}
	}
	return cmp.Or(telling, last)
}
