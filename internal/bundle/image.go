package bundle

import (
	"archive/tar"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"boatyard.io/boatyard/internal/node/protocol"
)

// AddImage stores an image as an OCI layout that containerd imports under the name
// reference. Its manifest and layers are kept as they are, and so is its digest.
func (s *Store) AddImage(name, reference, arch string, image v1.Image) (protocol.Artifact, error) {
	_, tag := splitImage(reference)
	a := protocol.Artifact{Name: name, Kind: protocol.ImageArtifact, Version: tag, Arch: arch, Image: reference}
	return s.addImage(a, image, func(digest v1.Hash) (io.ReadCloser, error) {
		layer, err := image.LayerByDigest(digest)
		if err != nil {
			return nil, err
		}
		return layer.Compressed()
	})
}

func (s *Store) addImage(a protocol.Artifact, image v1.Image, openLayer func(v1.Hash) (io.ReadCloser, error)) (protocol.Artifact, error) {
	return s.add(a, func(w io.Writer) error {
		tw := tar.NewWriter(w)
		manifest, err := writeImageHead(tw, a, image)
		if err != nil {
			return err
		}
		written := map[v1.Hash]bool{}
		for _, layer := range manifest.Layers {
			if written[layer.Digest] {
				continue
			}
			written[layer.Digest] = true
			content, err := openLayer(layer.Digest)
			if err != nil {
				return err
			}
			err = writeImageBlob(tw, layer, content)
			content.Close()
			if err != nil {
				return err
			}
		}
		return tw.Close()
	})
}

// writeImageHead writes all of the layout but the layers.
func writeImageHead(tw *tar.Writer, a protocol.Artifact, image v1.Image) (*v1.Manifest, error) {
	rawManifest, err := image.RawManifest()
	if err != nil {
		return nil, err
	}
	manifest, err := v1.ParseManifest(bytes.NewReader(rawManifest))
	if err != nil {
		return nil, err
	}
	if err := checkManifest(manifest); err != nil {
		return nil, err
	}
	rawConfig, err := image.RawConfigFile()
	if err != nil {
		return nil, err
	}
	config, err := v1.ParseConfigFile(bytes.NewReader(rawConfig))
	if err != nil {
		return nil, err
	}
	if config.Architecture != "" && config.Architecture != a.Arch {
		return nil, fmt.Errorf("the image is for %s", config.Architecture)
	}

	root := v1.Descriptor{
		MediaType: cmp.Or(manifest.MediaType, types.OCIManifestSchema1),
		Platform:  &v1.Platform{OS: "linux", Architecture: a.Arch},
		Annotations: map[string]string{
			"io.containerd.image.name":          a.Image,
			"org.opencontainers.image.ref.name": a.Version,
		},
	}
	if root.Digest, root.Size, err = v1.SHA256(bytes.NewReader(rawManifest)); err != nil {
		return nil, err
	}
	index, err := json.Marshal(v1.IndexManifest{SchemaVersion: 2, MediaType: types.OCIImageIndex, Manifests: []v1.Descriptor{root}})
	if err != nil {
		return nil, err
	}
	if err := writeBytes(tw, "oci-layout", []byte(`{"imageLayoutVersion":"1.0.0"}`)); err != nil {
		return nil, err
	}
	if err := writeBytes(tw, "index.json", index); err != nil {
		return nil, err
	}
	if err := writeImageBlob(tw, root, bytes.NewReader(rawManifest)); err != nil {
		return nil, err
	}
	return manifest, writeImageBlob(tw, manifest.Config, bytes.NewReader(rawConfig))
}

// maxLayers is the most that Docker stacks.
const maxLayers = 128

func checkManifest(m *v1.Manifest) error {
	if len(m.Layers) > maxLayers {
		return fmt.Errorf("the image has %d layers, over the limit of %d", len(m.Layers), maxLayers)
	}
	if m.Config.Size > maxIndexSize {
		return fmt.Errorf("the image's configuration is over the limit of %s", byteSize(maxIndexSize))
	}
	var total int64
	for _, blob := range append([]v1.Descriptor{m.Config}, m.Layers...) {
		if blob.Digest.Algorithm != "sha256" || blob.Size <= 0 {
			return fmt.Errorf("the image's blob %s lacks a SHA-256 digest or a size", blob.Digest)
		}
		if blob.Size > maxBlobSize-total {
			return fmt.Errorf("the image is over the limit of %s", byteSize(maxBlobSize))
		}
		total += blob.Size
	}
	return nil
}

func writeImageBlob(tw *tar.Writer, blob v1.Descriptor, content io.Reader) error {
	checked := newVerifier(content, blob.Digest.Hex, blob.Size, func(cause error) error {
		return fmt.Errorf("the image's blob %s is corrupt: %w", blob.Digest, cause)
	})
	return writeEntry(tw, blobDir+blob.Digest.Hex, 0o644, blob.Size, checked)
}
