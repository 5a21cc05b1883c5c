package bundle

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/partial"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

// layout is the image in an image artifact, read in place.
type layout struct {
	file        *io.SectionReader
	entries     map[string]extent
	mediaType   types.MediaType
	rawManifest []byte
	manifest    *v1.Manifest
}

func readLayout(file *io.SectionReader) (v1.Image, error) {
	entries, err := scanTar(file)
	if err != nil {
		return nil, err
	}
	l := &layout{file: file, entries: entries}
	rawIndex, err := l.document("index.json")
	if err != nil {
		return nil, err
	}
	index, err := v1.ParseIndexManifest(bytes.NewReader(rawIndex))
	if err != nil {
		return nil, err
	}
	if len(index.Manifests) != 1 {
		return nil, errors.New("it does not hold exactly one image")
	}
	l.mediaType = index.Manifests[0].MediaType
	if l.rawManifest, err = l.document(blobDir + index.Manifests[0].Digest.Hex); err != nil {
		return nil, err
	}
	if l.manifest, err = v1.ParseManifest(bytes.NewReader(l.rawManifest)); err != nil {
		return nil, err
	}
	if err := checkManifest(l.manifest); err != nil {
		return nil, err
	}
	return partial.CompressedToImage(l)
}

func (l *layout) entry(name string) (*io.SectionReader, error) {
	entry, ok := l.entries[name]
	if !ok {
		return nil, fmt.Errorf("it lacks %s", name)
	}
	return io.NewSectionReader(l.file, entry.offset, entry.size), nil
}

func (l *layout) document(name string) ([]byte, error) {
	content, err := l.entry(name)
	if err != nil {
		return nil, err
	}
	if content.Size() > maxIndexSize {
		return nil, fmt.Errorf("its %s is over the limit of %s", name, byteSize(maxIndexSize))
	}
	return io.ReadAll(content)
}

func (l *layout) MediaType() (types.MediaType, error) { return l.mediaType, nil }

func (l *layout) RawManifest() ([]byte, error) { return l.rawManifest, nil }

func (l *layout) RawConfigFile() ([]byte, error) {
	return l.document(blobDir + l.manifest.Config.Digest.Hex)
}

func (l *layout) LayerByDigest(digest v1.Hash) (partial.CompressedLayer, error) {
	for _, blob := range append([]v1.Descriptor{l.manifest.Config}, l.manifest.Layers...) {
		if blob.Digest == digest {
			return layoutBlob{l, blob}, nil
		}
	}
	return nil, fmt.Errorf("the image has no blob %s", digest)
}

type layoutBlob struct {
	layout *layout
	blob   v1.Descriptor
}

func (b layoutBlob) Digest() (v1.Hash, error) { return b.blob.Digest, nil }

func (b layoutBlob) Size() (int64, error) { return b.blob.Size, nil }

func (b layoutBlob) MediaType() (types.MediaType, error) { return b.blob.MediaType, nil }

func (b layoutBlob) Compressed() (io.ReadCloser, error) {
	content, err := b.layout.entry(blobDir + b.blob.Digest.Hex)
	if err != nil {
		return nil, err
	}
	return io.NopCloser(content), nil
}
