displayName: Single host
description: Everything on one host, for a trial or a small site.
details: >-
  One host runs the control plane, etcd and your workloads. When it is down, so is
  the cluster. To add workers later, change the cluster's template to test.
minNodes: 1
maxNodes: 1
controlPlanes: [1]
topology:
- {name: node, roles: [control-plane, etcd, worker], count: 1}
