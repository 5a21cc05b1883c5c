//go:build linux

package system

import (
	"context"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"boatyard.io/boatyard/api/v1beta1"
	"boatyard.io/boatyard/internal/node/host"
	"boatyard.io/boatyard/internal/node/protocol"
)

// label is the SELinux type of a folder, which all that is later made in it inherits.
type label struct {
	folder string
	mode   fs.FileMode
	kind   string
	// usual is the folder whose rules apply to one that was moved.
	usual string
}

func confinesPods(h *host.Host) bool {
	return h.SELinux() != "" && protocol.FamilyOf(h.OS()) == protocol.RHELFamily
}

// labelFolders lets the static pods, which run confined, reach their files. It never
// changes SELinux's mode.
func labelFolders(ctx context.Context, h *host.Host, r *protocol.Request) error {
	if !confinesPods(h) {
		return nil
	}
	dirs := DataDirs(h, r)
	labels := []label{
		{folder: dirs.Containerd, mode: 0o711, kind: "container_var_lib_t", usual: defaultDataDirs.Containerd},
		{folder: dirs.Kubelet, mode: 0o750, kind: "container_var_lib_t", usual: defaultDataDirs.Kubelet},
	}
	if r.Machine.Roles.Has(v1beta1.RoleControlPlane) || r.Machine.Roles.Has(v1beta1.RoleEtcd) {
		labels = append(labels, label{folder: kubernetesDir, mode: 0o755, kind: "container_file_t"})
	}
	if r.Machine.Roles.Has(v1beta1.RoleEtcd) {
		labels = append(labels, label{folder: dirs.Etcd, mode: 0o700, kind: "container_file_t"})
	}
	for _, l := range labels {
		if err := h.MkdirAll(l.folder, l.mode); err != nil {
			return err
		}
		if err := l.apply(ctx, h); err != nil {
			return err
		}
	}
	return nil
}

func (l label) apply(ctx context.Context, h *host.Host) error {
	switch {
	case l.folder == l.usual:
		return h.Relabel(ctx, l.folder)
	case !h.Has("semanage"):
		// This lasts until the whole file system is relabelled.
		return h.Run(ctx, "chcon", "--type", l.kind, l.folder)
	}
	spec, rule, store := regexp.QuoteMeta(l.folder)+"(/.*)?", []string{"--type", l.kind}, "file_contexts.local"
	if l.usual != "" {
		spec, rule, store = l.folder, []string{"--equal", l.usual}, "file_contexts.subs"
	}
	if !hasLocalRule(h, store, spec) {
		semanage := func(verb string) []string {
			return slices.Concat([]string{"semanage", "fcontext", verb}, rule, []string{spec})
		}
		if err := h.OnReset(semanage("--delete")...); err != nil {
			return err
		}
		// Older releases refuse to add a rule for a path that the policy names too.
		if _, err := h.Query(ctx, semanage("--add")...); err != nil {
			if err := h.Run(ctx, semanage("--modify")...); err != nil {
				return err
			}
		}
	}
	if l.usual != "" {
		// Not below it: running containers' files have labels of their own.
		return h.Relabel(ctx, l.folder)
	}
	return h.Run(ctx, "restorecon", "-R", l.folder)
}

func hasLocalRule(h *host.Host, store, spec string) bool {
	for _, file := range h.Glob("/etc/selinux/*/contexts/files/" + store) {
		for line := range strings.Lines(h.Read(file)) {
			if fields := strings.Fields(line); len(fields) > 0 && fields[0] == spec {
				return true
			}
		}
	}
	return false
}
