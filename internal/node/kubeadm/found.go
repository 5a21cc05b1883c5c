//go:build linux

package kubeadm

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"boatyard.io/boatyard/internal/fault"
	"boatyard.io/boatyard/internal/node/host"
	"boatyard.io/boatyard/internal/node/protocol"
	"boatyard.io/boatyard/internal/node/reset"
	"boatyard.io/boatyard/internal/node/system"
)

// Init starts the first control plane.
//
// Each phase of kubeadm init takes up what an earlier attempt left, so a second attempt
// is the same command. The preflight phase, which would refuse those leftovers, is
// skipped here and in Join: the host check has covered its ground.
func Init(ctx context.Context, h *host.Host, r *protocol.Request) error {
	pods, err := beginFounding(ctx, h, r)
	if err != nil {
		return err
	}
	// An earlier attempt's kubelet may be starting a pod that mounts a kubeconfig. In place of a missing one
	// it would put an empty file, or containerd a folder, and kubeadm refuses both. kubeadm starts it again.
	if err := reset.StopKubelet(ctx, h); err != nil {
		return err
	}
	// These are cheap to make, and the settings may have changed since an earlier attempt.
	if err := remove(h, append(kubeconfigs(), pkiDir+"/apiserver.*")...); err != nil {
		return err
	}
	kubelet, err := installKubelet(ctx, h, r)
	if err != nil {
		return err
	}
	err = watchForCrashes(ctx, h, r, func(ctx context.Context) error {
		return run(ctx, h, "init", "--config", configFile, "--skip-token-print", "--skip-phases", "preflight,show-join-command")
	})
	if err != nil {
		return err
	}
	return errors.Join(h.Note(kubeletNote, kubelet), notePods(h, r, pods))
}

// Etcd starts a member of a separate etcd, as a static pod under a kubelet that knows no
// cluster. It ends when a majority of the members has done the same.
func Etcd(ctx context.Context, h *host.Host, r *protocol.Request) error {
	pods, err := beginFounding(ctx, h, r)
	if err != nil {
		return err
	}
	member := staticPods(r)[0]
	for _, phase := range [][]string{{"certs", "etcd-server"}, {"certs", "etcd-peer"}, {"certs", "etcd-healthcheck-client"}, member.phase} {
		if err := initPhase(ctx, h, phase...); err != nil {
			return err
		}
	}
	if err := runKubelet(ctx, h, r); err != nil {
		return err
	}
	if err := awaitPods(ctx, h, r, member); err != nil {
		return err
	}
	return notePods(h, r, pods)
}

// beginFounding writes kubeadm's files, and returns their digest.
func beginFounding(ctx context.Context, h *host.Host, r *protocol.Request) (string, error) {
	founding := protocol.Digest([]string{r.Machine.Name, r.Machine.Address, protocol.Digest(r.Cluster.Foundation)})
	if !r.Machine.Roles.IsNode() {
		founding += protocol.Digest(r.Cluster.EtcdMembers)
	}
	if err := abandonFounding(ctx, h, r, founding); err != nil {
		return "", err
	}
	if h.State.Installation.Steps[string(protocol.Restore)] != "" && !h.Exists(memberDir(h)+"/snap/db") {
		return "", fault.New("the restored data has gone from %s, and etcd would start empty", memberDir(h)).WithFix("restore onto another host")
	}
	if err := errors.Join(h.Note(foundingDirNote, r.Cluster.Foundation.DataDirs.Etcd), h.Note(foundingNote, founding)); err != nil {
		return "", err
	}
	return writeConfig(ctx, h, r)
}

// abandonFounding clears away an unfinished attempt to found any cluster but keep. That
// loses nothing: the planner lets no one use a cluster before its founding is recorded,
// and never again plans a step that gets here.
func abandonFounding(ctx context.Context, h *host.Host, r *protocol.Request, keep string) error {
	if was := h.State.Notes[foundingNote]; was == "" || was == keep {
		return nil
	}
	h.Logf("clearing away an unfinished start with other settings")
	if err := reset.Pods(ctx, h); err != nil {
		return err
	}
	if err := os.RemoveAll(h.Path(filepath.Join(h.State.Notes[foundingDirNote], "member"))); err != nil {
		return err
	}
	if err := remove(h, append(credentials(), manifestDir+"/*")...); err != nil {
		return err
	}
	// Some of the user's files may have been in those folders.
	if err := system.Files(ctx, h, r); err != nil {
		return err
	}
	return errors.Join(h.Note(kubeletNote, ""), h.Note(foundingNote, ""))
}

// credentials match kubeadm's keys and certificates. Others in their folder stay: one may be the only key to the cluster's Secrets.
func credentials() []string {
	files := append(kubeconfigs(), filepath.Dir(kubeletCertificate), pkiDir+"/etcd", pkiDir+"/sa.key", pkiDir+"/sa.pub")
	for _, name := range []string{"ca", "apiserver", "apiserver-kubelet-client", "apiserver-etcd-client", "front-proxy-ca", "front-proxy-client"} {
		files = append(files, pkiDir+"/"+name+".crt", pkiDir+"/"+name+".key")
	}
	return files
}

// notePods records what the static pods now run with.
func notePods(h *host.Host, r *protocol.Request, digest string) error {
	return errors.Join(h.Note(namesNote, protocol.Digest(r.Cluster.CertificateNames)), h.Note(etcdNote, etcdInput(r)), h.Note(podsNote, digest))
}
