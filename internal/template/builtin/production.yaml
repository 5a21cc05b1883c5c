displayName: Production
description: Three or five control planes and workers, to outlast the loss of a host.
details: >-
  Three control planes outlast the loss of one, and five the loss of two. etcd shares
  their hosts, or has a pool of its own. Give the control planes the worker role too
  for a compact cluster of three hosts.
minNodes: 3
controlPlanes: [3, 5]
topology:
- {name: control, roles: [control-plane, etcd], count: 3}
- {name: workers, roles: [worker], count: 1}
