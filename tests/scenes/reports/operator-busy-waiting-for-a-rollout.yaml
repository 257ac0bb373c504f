# Source: https://github.com/percona/percona-xtradb-cluster-operator/pull/1392
# Cause: The operator is still inside a rolling update, waiting up to two hours for a pod whose image cannot be pulled, so it has not looked at the deletion.
# Fix: Restart the operator so that it drops the wait and runs the finalizers (or get the pod running); upgrade it afterwards.
# Verdict: stuck
objects:
  - {is: Node worker}
  - {is: Deployment percona-xtradb-cluster-operator}
  - is: Pod percona-xtradb-cluster-operator-58f6b-m7t2c
    node: worker
    labels: {app: percona-xtradb-cluster-operator}
    spec: {serviceAccountName: percona-xtradb-cluster-operator}
    log: |
      2026-01-01T02:11:02Z INFO statefulSet was changed, run smart update {"controller": "pxc-controller", "namespace": "shop", "name": "ledger"}
      2026-01-01T02:11:03Z INFO primary pod {"controller": "pxc-controller", "namespace": "shop", "name": "ledger", "pod name": "ledger-pxc-0.ledger-pxc.shop"}
      2026-01-01T02:11:03Z INFO apply changes to secondary pod {"controller": "pxc-controller", "namespace": "shop", "name": "ledger", "pod name": "ledger-pxc-2"}
  - is: PerconaXtraDBCluster.pxc.percona.com ledger
    deleted: 35m
    finalizers: [delete-pxc-pods-in-order]
    writes:
      - {by: kubectl-client-side-apply, at: 49m ago, finalizers: [delete-pxc-pods-in-order]}
      - {by: percona-xtradb-cluster-operator, at: 50m ago, status: [state, ready, size]}
    spec: {updateStrategy: SmartUpdate, pxc: {size: 3, image: "registry.acme.test/percona-xtradb-cluster:8.0.99"}}
    status: {state: ready, ready: 3, size: 3}
  - {is: StatefulSet ledger-pxc, owners: [PerconaXtraDBCluster.pxc.percona.com ledger], spec: {replicas: 3}, status: {replicas: 3, readyReplicas: 2, updatedReplicas: 1}}
  - {is: Pod ledger-pxc-0, node: worker, owners: [StatefulSet ledger-pxc]}
  - {is: Pod ledger-pxc-1, node: worker, owners: [StatefulSet ledger-pxc]}
  - is: Pod ledger-pxc-2
    node: worker
    owners: [StatefulSet ledger-pxc]
    status:
      phase: Pending
      containerStatuses: [{name: pxc, ready: false, restartCount: 0, state: {waiting: {reason: ImagePullBackOff, message: 'Back-off pulling image "registry.acme.test/percona-xtradb-cluster:8.0.99"'}}}]
    events:
      - {type: Warning, reason: Failed, from: kubelet, at: 1m ago, count: 205, message: "Error: ImagePullBackOff"}
  - {is: PerconaXtraDBClusterBackup.pxc.percona.com nightly, spec: {pxcCluster: ledger}, status: {state: Succeeded}}
expect:
  perconaxtradbcluster ledger: stuck; remove-finalizer ledger [leak]
says: [ledger-pxc-2, ImagePullBackOff]
