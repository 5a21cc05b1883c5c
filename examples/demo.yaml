# The cluster that "make demo" installs. Its hosts come from "boatyard lab up".
apiVersion: boatyard.io/v1beta1
kind: Cluster
metadata: {name: demo}
spec:
  description: One control plane and two workers on test hosts
  tags: [demo]
  template: test
  version: 1.34.3
  pools:
  - {name: control, roles: [control-plane, etcd], hosts: [n1]}
  - {name: workers, roles: [worker], hosts: [n2, n3]}
  components:
    kubelet:
      # Test hosts share this machine's disk, which may well be more than 85% full.
      evictionHard: {nodefs.available: 500Mi, imagefs.available: 500Mi}
