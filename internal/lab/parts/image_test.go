package parts

import (
	"archive/tar"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-containerregistry/pkg/v1/types"
)

func TestImageIsOneLayerWithItsEntrypoint(t *testing.T) {
	dir := t.TempDir()
	program := filepath.Join(dir, "program")
	if err := os.WriteFile(program, []byte("content"), 0o600); err != nil {
		t.Fatal(err)
	}
	content := image{files: map[string]string{"usr/bin/dns": program}, entrypoint: "usr/bin/dns", user: "7:7", lowPorts: true}
	built, err := content.build(filepath.Join(dir, "layer"))
	if err != nil {
		t.Fatal(err)
	}

	config, err := built.ConfigFile()
	if err != nil || config.Config.User != "7:7" || !slices.Equal(config.Config.Entrypoint, []string{"/usr/bin/dns"}) {
		t.Errorf("the configuration is %+v, %v", config, err)
	}
	layers, err := built.Layers()
	if err != nil || len(layers) != 1 {
		t.Fatalf("got %d layers, %v", len(layers), err)
	}
	if mediaType, _ := layers[0].MediaType(); mediaType != types.OCILayerZStd {
		t.Errorf("the layer is %s", mediaType)
	}

	layer, err := layers[0].Uncompressed()
	if err != nil {
		t.Fatal(err)
	}
	defer layer.Close()
	var got []string
	archive := tar.NewReader(layer)
	for header, err := archive.Next(); err != io.EOF; header, err = archive.Next() {
		if err != nil {
			t.Fatal(err)
		}
		got = append(got, header.FileInfo().Mode().String()+" "+header.Name+header.PAXRecords["SCHILY.xattr.security.capability"])
	}
	want := []string{"dtrwxrwxrwx tmp/", "drwxr-xr-x usr/", "drwxr-xr-x usr/bin/", "-rwxr-xr-x usr/bin/dns" + bindServiceCapability}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
