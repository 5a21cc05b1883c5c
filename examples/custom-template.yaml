# A template of your own, and a cluster that uses it.
apiVersion: boatyard.io/v1beta1
kind: ClusterTemplate
metadata: {name: edge}
spec:
  displayName: Edge site
  description: One host that does everything, and up to two more workers.
  minNodes: 1
  maxNodes: 3
  controlPlanes: [1]
  topology:
  - {name: main, roles: [control-plane, etcd, worker], count: 1}
  - {name: extra, roles: [worker], count: 0}
  parameters:
  - name: max-pods
    component: kubelet
    type: integer
    default: "40"
    minimum: "10"
    maximum: "110"
    description: The most pods that a node runs.
  - name: horizontal-pod-autoscaler-sync-period
    component: kube-controller-manager
    type: duration
    default: 1m
    minimum: 5s
    description: How often autoscalers look at their metrics.
---
apiVersion: boatyard.io/v1beta1
kind: Host
metadata: {name: depot-1}
spec:
  address: 192.0.2.20
---
apiVersion: boatyard.io/v1beta1
kind: Cluster
metadata: {name: depot}
spec:
  template: edge
  version: 1.34.3
  parameters: {horizontal-pod-autoscaler-sync-period: 30s}
  pools:
  - {name: main, hosts: [depot-1]}
