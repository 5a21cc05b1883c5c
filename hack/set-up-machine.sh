#!/usr/bin/env bash
# Makes the machine fit for the lab, and installs those of the named Debian packages that
# are missing, without starting their services.
set -euo pipefail

sudo=()
((EUID == 0)) || sudo=(sudo)

# Test hosts share the machine's kernel, and may not load its modules themselves.
if [[ ! -d /proc/sys/net/bridge ]]; then
	echo "Loading the kernel module br_netfilter" >&2
	"${sudo[@]}" modprobe br_netfilter
fi

if ! command -v apt-get >/dev/null; then
	echo "this machine has no apt-get, so see to it yourself that these are installed: $*" >&2
	exit 0
fi

missing=()
for package in "$@"; do
	[[ $(dpkg-query --show --showformat '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
done
((${#missing[@]} > 0)) || exit 0

# The tests start their own sshd and registry. The machine's must not begin to listen because of them.
policy=/usr/sbin/policy-rc.d
if [[ ! -e $policy ]]; then
	trap '"${sudo[@]}" rm -f $policy' EXIT
	printf '#!/bin/sh\nexit 101\n' | "${sudo[@]}" install -m 755 /dev/stdin $policy
fi

echo "Installing ${missing[*]}" >&2
"${sudo[@]}" apt-get update --quiet=2
"${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install --quiet=2 --yes --no-install-recommends "${missing[@]}" >/dev/null

if [[ -d /run/systemd/system ]]; then
	for package in "${missing[@]}"; do
		case $package in
		openssh-server) "${sudo[@]}" systemctl disable --quiet ssh.service ssh.socket ;;
		docker-registry) "${sudo[@]}" systemctl disable --quiet docker-registry.service ;;
		esac
	done
fi
