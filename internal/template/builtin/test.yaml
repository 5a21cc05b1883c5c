displayName: Test
description: One control plane and workers, for development and testing.
details: >-
  One host runs the control plane and etcd, and the others run your workloads. While
  the control plane is down, pods keep running, but nothing can be changed or rescheduled.
minNodes: 2
controlPlanes: [1]
topology:
- {name: control, roles: [control-plane, etcd], count: 1}
- {name: workers, roles: [worker], count: 1}
