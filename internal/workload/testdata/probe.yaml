---
metadata:
  labels:
    app.kubernetes.io/instance: boatyard-probe-x
    app.kubernetes.io/managed-by: boatyard
    k8s-app: boatyard-probe
  name: boatyard-probe-x
  namespace: kube-system
spec:
  ports:
  - port: 80
    targetPort: 8080
  selector:
    app.kubernetes.io/instance: boatyard-probe-x-server
status:
  loadBalancer: {}
---
metadata:
  labels:
    app.kubernetes.io/instance: boatyard-probe-x-server
    app.kubernetes.io/managed-by: boatyard
    k8s-app: boatyard-probe
  name: boatyard-probe-x-server
  namespace: kube-system
spec:
  activeDeadlineSeconds: 180
  automountServiceAccountToken: false
  containers:
  - args:
    - probe
    - serve
    env:
    - name: NODE_NAME
      value: c1
    image: localhost/boatyard/node:v1
    imagePullPolicy: Never
    name: probe
    resources: {}
    securityContext:
      allowPrivilegeEscalation: false
      capabilities:
        drop:
        - ALL
      readOnlyRootFilesystem: true
    terminationMessagePolicy: FallbackToLogsOnError
  enableServiceLinks: false
  nodeName: c1
  restartPolicy: Never
  securityContext:
    runAsGroup: 65534
    runAsNonRoot: true
    runAsUser: 65534
    seccompProfile:
      type: RuntimeDefault
  terminationGracePeriodSeconds: 1
  tolerations:
  - operator: Exists
status: {}
---
metadata:
  labels:
    app.kubernetes.io/instance: boatyard-probe-x-client
    app.kubernetes.io/managed-by: boatyard
    k8s-app: boatyard-probe
  name: boatyard-probe-x-client
  namespace: kube-system
spec:
  activeDeadlineSeconds: 180
  automountServiceAccountToken: false
  containers:
  - args:
    - probe
    - get
    - http://boatyard-probe-x.kube-system.svc.cluster.local./
    image: localhost/boatyard/node:v1
    imagePullPolicy: Never
    name: probe
    resources: {}
    securityContext:
      allowPrivilegeEscalation: false
      capabilities:
        drop:
        - ALL
      readOnlyRootFilesystem: true
    terminationMessagePolicy: FallbackToLogsOnError
  enableServiceLinks: false
  nodeName: w1
  restartPolicy: Never
  securityContext:
    runAsGroup: 65534
    runAsNonRoot: true
    runAsUser: 65534
    seccompProfile:
      type: RuntimeDefault
  terminationGracePeriodSeconds: 1
  tolerations:
  - operator: Exists
status: {}
