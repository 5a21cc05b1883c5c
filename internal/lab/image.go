package lab

import (
	"context"
	"fmt"
	"io"
	"runtime"

	"boatyard.io/boatyard/internal/lab/cache"
	"boatyard.io/boatyard/internal/lab/debian"
)

var imageOptions = []string{
	"--variant=minbase",
	"--include=systemd,systemd-sysv,dbus,openssh-server,sudo,python3,iproute2,nftables,procps",
	"--dpkgopt=force-unsafe-io",
	// Keys made at build time would be the same on every host.
	`--customize-hook=rm "$1"/etc/ssh/ssh_host_*`,
}

// image is the file tree that every host starts from.
func image(progress io.Writer) cache.Entry {
	return cache.Entry{
		Name:   "image",
		Recipe: append([]string{debian.Suite, runtime.GOARCH}, imageOptions...),
		Build: func(ctx context.Context, dir string) error {
			fmt.Fprintln(progress, "Building the test hosts' image from Debian's packages; later runs reuse it")
			return debian.Bootstrap(ctx, dir, imageOptions...)
		},
	}
}
