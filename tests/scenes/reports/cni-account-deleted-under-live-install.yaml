# Source: https://github.com/projectcalico/calico/issues/9271
# Cause: The CNI's ServiceAccount was deleted while Calico stayed installed, and the operator only drops its finalizer during an uninstall.
# Fix: Remove the finalizer from the ServiceAccount so that the operator creates a fresh one, and keep Calico installed.
# Verdict: stuck
objects:
  - {is: Node worker}
  - {is: Deployment tigera-operator/tigera-operator}
  - is: Pod tigera-operator/tigera-operator-76c4-d5s
    node: worker
    labels: {app: tigera-operator}
    spec: {serviceAccountName: tigera-operator}
    log: |
      2026-01-01T02:50:02Z {"level":"info","logger":"controller_installation","msg":"Reconciling Installation.operator.tigera.io","Request.Name":"periodic-5m0s-reconcile-event"}
      2026-01-01T02:52:40Z {"level":"info","logger":"controller_apiserver","msg":"APIServer config not found"}
      2026-01-01T02:55:02Z {"level":"info","logger":"controller_installation","msg":"Reconciling Installation.operator.tigera.io","Request.Name":"periodic-5m0s-reconcile-event"}
  - is: Installation.operator.tigera.io /default
    finalizers: [tigera.io/operator-cleanup]
    spec: {variant: Calico, cni: {type: Calico}}
    status: {conditions: [{type: Ready, status: "True", reason: AllObjectsAvailable}]}
  - is: ServiceAccount calico-system/calico-cni-plugin
    deleted: 20h
    finalizers: [tigera.io/cni-protector]
    owners: [Installation.operator.tigera.io /default]
    writes: [{by: operator, at: 21h ago, finalizers: [tigera.io/cni-protector]}]
  - {is: ServiceAccount calico-system/calico-node, finalizers: [tigera.io/cni-protector], owners: [Installation.operator.tigera.io /default]}
  - is: DaemonSet calico-system/calico-node
    owners: [Installation.operator.tigera.io /default]
    spec: {selector: {matchLabels: {app: calico-node}}}
    status: {desiredNumberScheduled: 1, numberReady: 1}
  - {is: Pod calico-system/calico-node-r8f2, node: worker, labels: {app: calico-node}, owners: [DaemonSet calico-system/calico-node], spec: {serviceAccountName: calico-node}}
  - is: Pod web-6f7b-p2c
    node: worker
    status: {phase: Pending, containerStatuses: [{name: app, ready: false, state: {waiting: {reason: ContainerCreating}}}]}
    events:
      - {type: Warning, reason: FailedCreatePodSandBox, at: 1m ago, count: 210, from: kubelet, message: 'Failed to create pod sandbox: plugin type="calico" failed (add): error getting ClusterInformation: connection is unauthorized: Unauthorized'}
expect:
  serviceaccount calico-cni-plugin -n calico-system: stuck; remove-finalizer calico-cni-plugin [data-loss]
says: [tigera.io/cni-protector, tigera-operator]
never: [the cause is unknown]
