# Every built-in template declares these. Each default is the component's own, but for
# the Services' range and the controller manager's request rate.
- name: service-cluster-ip-range
  component: kube-apiserver
  type: cidr
  default: 10.96.0.0/16
  description: The range from which Services get their addresses.
- name: service-node-port-range
  component: kube-apiserver
  type: string
  default: 30000-32767
  description: The ports that NodePort Services may use.
- name: event-ttl
  component: kube-apiserver
  type: duration
  default: 1h
  minimum: 1m
  maximum: 720h
  description: How long events are kept.
- name: max-requests-inflight
  component: kube-apiserver
  type: integer
  default: "400"
  minimum: "50"
  maximum: "100000"
  description: Added to max-mutating-requests-inflight, the most requests that one API server handles at once.
- name: max-mutating-requests-inflight
  component: kube-apiserver
  type: integer
  default: "200"
  minimum: "25"
  maximum: "100000"
  description: Added to max-requests-inflight, the most requests that one API server handles at once.
- name: default-not-ready-toleration-seconds
  component: kube-apiserver
  type: integer
  default: "300"
  minimum: "0"
  maximum: "86400"
  description: How long a pod stays on a node that is not ready.
- name: default-unreachable-toleration-seconds
  component: kube-apiserver
  type: integer
  default: "300"
  minimum: "0"
  maximum: "86400"
  description: How long a pod stays on a node that cannot be reached.
- name: node-monitor-period
  component: kube-controller-manager
  type: duration
  default: 5s
  minimum: 1s
  maximum: 5m
  description: How often the health of nodes is looked at.
- name: node-monitor-grace-period
  component: kube-controller-manager
  type: duration
  default: 50s
  minimum: 15s
  maximum: 1h
  description: How long a node may be silent before it counts as unhealthy.
- name: kube-api-qps
  component: kube-controller-manager
  type: integer
  default: "100"
  minimum: "5"
  maximum: "10000"
  description: Requests a second that each controller may send. At Kubernetes' own 20, a start or a failover takes seconds longer.
- name: kube-api-burst
  component: kube-controller-manager
  type: integer
  default: "200"
  minimum: "5"
  maximum: "10000"
  description: Requests that each controller may send at once, beyond kube-api-qps.
- name: terminated-pod-gc-threshold
  component: kube-controller-manager
  type: integer
  default: "12500"
  minimum: "0"
  maximum: "1000000"
  description: How many finished pods are kept. With 0, all are.
- name: placement-strategy
  component: kube-scheduler
  type: enum
  values: [spread, pack]
  default: spread
  description: Whether pods go to the emptiest nodes or fill the fullest.
- name: quota-backend-bytes
  component: etcd
  type: integer
  default: "2147483648"
  minimum: "268435456"
  maximum: "34359738368"
  description: The size of the database at which etcd stops taking writes.
- name: heartbeat-interval
  component: etcd
  type: integer
  default: "100"
  minimum: "10"
  maximum: "5000"
  description: Milliseconds between the leader's heartbeats. Raise it for slow links or disks.
- name: election-timeout
  component: etcd
  type: integer
  default: "1000"
  minimum: "100"
  maximum: "50000"
  description: Milliseconds without a heartbeat before an election. At least five heartbeats.
- name: max-pods
  component: kubelet
  type: integer
  default: "110"
  minimum: "10"
  maximum: "1000"
  description: The most pods that a node runs.
- name: proxy-mode
  component: kube-proxy
  type: enum
  values: [auto, nftables, iptables]
  default: auto
  description: How Services are programmed into the kernel. With auto, Boatyard picks what the hosts support.
- name: flannel-backend
  component: flannel
  type: enum
  values: [vxlan, host-gw]
  default: vxlan
  description: How pods' packets travel between nodes. host-gw needs all nodes on one link.
