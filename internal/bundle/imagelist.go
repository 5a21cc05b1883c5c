package bundle

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/klauspost/compress/zstd"

	"boatyard.io/boatyard/internal/node/protocol"
)

// knownTags has the tags that kubeadm uses in some patch release of each minor
// version, from oldestMinor on. Hosts are told to use the images that they are
// given, so another patch release works with them too.
var knownTags = []struct{ etcd, coreDNS, pause string }{
	{"3.5.21-0", "v1.12.0", "3.10"},  // 1.33
	{"3.6.5-0", "v1.12.1", "3.10.1"}, // 1.34
	{"3.6.6-0", "v1.13.1", "3.10.1"}, // 1.35
	{"3.6.8-0", "v1.14.2", "3.10.2"}, // 1.36
}

// knownImages lists the images of a supported version without kubeadm's help.
func knownImages(version string) []string {
	tags := knownTags[min(minorOf(version)-oldestMinor, len(knownTags)-1)]
	var references []string
	for _, image := range []string{
		"kube-apiserver:v" + version, "kube-controller-manager:v" + version, "kube-scheduler:v" + version, "kube-proxy:v" + version,
		"coredns/coredns:" + tags.coreDNS, "pause:" + tags.pause, "etcd:" + tags.etcd,
	} {
		references = append(references, upstreamRegistry+"/"+image)
	}
	return references
}

// imageList names the images of the requested version. The first answer is kept, so
// that a cluster's images stay the same when a host of another architecture joins.
func (d *downloader) imageList(ctx context.Context, programs []protocol.Artifact) ([]string, error) {
	source := "images of " + d.sites.kubernetes.url + "/release/v" + d.req.Version
	if references := d.store.recall(source).Images; checkImageList(references) == nil {
		return references, nil
	}
	references := knownImages(d.req.Version)
	native := slices.IndexFunc(programs, func(a protocol.Artifact) bool { return a.Name == "kubeadm" && a.Arch == runtime.GOARCH })
	if native >= 0 && runtime.GOOS == "linux" {
		set := d.store.Set(d.req.Version, programs)
		if err := set.verify(ctx, programs[native]); err != nil {
			return nil, err
		}
		switch answer, err := d.askKubeadm(ctx, set, programs[native]); {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case err != nil:
			d.say("using the built-in list of images, since kubeadm gave none: %v", err)
		default:
			references = answer
		}
	}
	if err := d.store.remember(record{Source: source, Images: references}); err != nil {
		return nil, d.sites.kubernetes.explain(err)
	}
	return references, nil
}

func (d *downloader) askKubeadm(ctx context.Context, set *Set, a protocol.Artifact) ([]string, error) {
	kubeadm, err := d.store.createTemp()
	if err != nil {
		return nil, err
	}
	defer os.Remove(kubeadm.Name())
	err = unpackProgram(kubeadm, set, a)
	if err := errors.Join(err, kubeadm.Chmod(0o700), kubeadm.Close()); err != nil {
		return nil, err
	}

	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	// Given a whole version, kubeadm looks nothing up.
	cmd := exec.CommandContext(ctx, kubeadm.Name(), "config", "images", "list", "--kubernetes-version", "v"+d.req.Version)
	cmd.Env = []string{}
	cmd.WaitDelay = time.Second
	out, err := cmd.Output()
	if err != nil {
		return nil, err
	}
	references := strings.Fields(string(out))
	return references, checkImageList(references)
}

// unpackProgram writes out the only file of an artifact.
func unpackProgram(w io.Writer, set *Set, a protocol.Artifact) error {
	blob, err := set.Blob(a)
	if err != nil {
		return err
	}
	defer blob.Close()
	zr, err := zstd.NewReader(blob, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(zstdWindow))
	if err != nil {
		return err
	}
	defer zr.Close()
	tr := tar.NewReader(zr)
	if _, err := tr.Next(); err != nil {
		return err
	}
	_, err = io.Copy(w, tr)
	return err
}

func checkImageList(references []string) error {
	var names []string
	for _, reference := range references {
		if !imagePattern.MatchString(reference) || !strings.HasPrefix(reference, upstreamRegistry+"/") {
			return fmt.Errorf("%.80q is not an image of %s", reference, upstreamRegistry)
		}
		if slices.Contains(names, imageName(reference)) {
			return fmt.Errorf("the list has %s twice", imageName(reference))
		}
		names = append(names, imageName(reference))
	}
	for _, name := range imageNames {
		if !slices.Contains(names, name) {
			return fmt.Errorf("the list lacks %s", name)
		}
	}
	return nil
}

// imageName is the name of an image's artifact.
func imageName(reference string) string {
	repository, _ := splitImage(reference)
	return path.Base(repository)
}
