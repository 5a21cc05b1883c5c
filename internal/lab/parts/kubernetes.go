package parts

import (
	"context"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"boatyard.io/boatyard/internal/fault"
	"boatyard.io/boatyard/internal/lab/cache"
	"boatyard.io/boatyard/internal/lab/tool"
)

var kubernetesPrograms = []string{
	"kubeadm", "kubelet", "kubectl", "kube-apiserver", "kube-controller-manager", "kube-scheduler", "kube-proxy",
}

// kubernetesPart is a folder of kubernetesPrograms.
func kubernetesPart(version string) cache.Entry {
	options := []string{
		"--override-channels", "--channel=conda-forge", "--no-deps",
		"kubernetes-server==" + version, "kubernetes-node==" + version, "kubernetes-client==" + version,
	}
	recipe := slices.Concat([]string{runtime.GOARCH}, options, kubernetesPrograms)
	return cache.Entry{Name: "kubernetes", Recipe: recipe, Build: func(ctx context.Context, dir string) error {
		if _, err := exec.LookPath("micromamba"); err != nil {
			return fault.New("%w", err).WithFix("install conda-forge's package micromamba and put it on the PATH")
		}
		scratch := filepath.Join(dir, "conda")
		prefix := filepath.Join(scratch, "env")
		cmd := tool.Command(ctx, "micromamba", append([]string{"create", "--yes", "--quiet", "--prefix", prefix}, options...)...)
		// The downloads and the list of environments then go away with the folder.
		cmd.Env = append(os.Environ(), "MAMBA_ROOT_PREFIX="+scratch, "CONDA_PKGS_DIRS="+filepath.Join(scratch, "pkgs"), "MAMBA_REGISTER_ENVS=false")
		if _, err := tool.Run(cmd); err != nil {
			return err
		}
		for _, program := range kubernetesPrograms {
			if err := os.Rename(filepath.Join(prefix, "bin", program), filepath.Join(dir, program)); err != nil {
				return err
			}
		}
		return os.RemoveAll(scratch)
	}}
}

// imageReferences asks kubeadm which images it expects. With a full version it
// looks nothing up.
func imageReferences(ctx context.Context, kubeadm, version string) ([]string, error) {
	out, err := tool.Run(tool.Command(ctx, kubeadm, "config", "images", "list", "--kubernetes-version=v"+version))
	return strings.Fields(out), err
}

// programOf is the last element of an image's name, without the tag.
func programOf(reference string) string {
	name, _, _ := strings.Cut(path.Base(reference), ":")
	return name
}
