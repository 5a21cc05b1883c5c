# Everything on one host. With no Secret named, Boatyard logs in as root through your SSH agent.
apiVersion: boatyard.io/v1beta1
kind: Host
metadata: {name: solo}
spec:
  address: 192.0.2.10
---
apiVersion: boatyard.io/v1beta1
kind: Cluster
metadata: {name: trial}
spec:
  template: single
  version: 1.34.3
  pools:
  - {name: node, hosts: [solo]}
