# Source: https://github.com/percona/percona-server-mongodb-operator/pull/2137
# Cause: The ordered-shutdown finalizer must ask a database pod whether it is primary, but the pods were never scheduled for lack of CPU and memory.
# Fix: Give the pods room to start, or, since they never ran and there is nothing to shut down in order, remove that finalizer; then upgrade the operator.
# Verdict: stuck
objects:
  - {is: Node worker}
  - {is: Deployment percona-server-mongodb-operator}
  - is: Pod percona-server-mongodb-operator-6c8d7-q4w9z
    node: worker
    labels: {app: percona-server-mongodb-operator}
    spec: {serviceAccountName: percona-server-mongodb-operator}
    log: |
      2026-01-01T02:05:11Z INFO Waiting for the pods {"controller": "psmdb-controller", "namespace": "shop", "name": "catalog", "replset": "rs0", "size": 3, "pods": 1}
      2026-01-01T02:40:00Z INFO add new job {"controller": "psmdb-controller", "namespace": "shop", "name": "reviews", "job": "telemetry/shop/reviews"}
      2026-01-01T02:58:40Z ERROR failed to run finalizer {"controller": "psmdb-controller", "namespace": "shop", "name": "catalog", "finalizer": "percona.com/delete-psmdb-pods-in-order", "error": "is pod primary: failed to create standalone client: ping mongo: server selection error: context deadline exceeded"}
      2026-01-01T02:59:40Z ERROR failed to run finalizer {"controller": "psmdb-controller", "namespace": "shop", "name": "catalog", "finalizer": "percona.com/delete-psmdb-pods-in-order", "error": "is pod primary: failed to create standalone client: ping mongo: server selection error: context deadline exceeded"}
  - is: PerconaServerMongoDB.psmdb.percona.com catalog
    deleted: 38m
    finalizers: [percona.com/delete-psmdb-pods-in-order]
    spec: {replsets: [{name: rs0, size: 3, resources: {requests: {cpu: "16", memory: 64Gi}}}]}
    status: {state: stopping, ready: 0, size: 3}
  - {is: StatefulSet catalog-rs0, owners: [PerconaServerMongoDB.psmdb.percona.com catalog], spec: {replicas: 3}, status: {replicas: 1, readyReplicas: 0}}
  - is: Pod catalog-rs0-0
    owners: [StatefulSet catalog-rs0]
    labels: {app.kubernetes.io/instance: catalog, app.kubernetes.io/replset: rs0}
    status:
      phase: Pending
      conditions: [{type: PodScheduled, status: "False", reason: Unschedulable, message: "0/1 nodes are available: 1 Insufficient cpu, 1 Insufficient memory."}]
    events:
      - {type: Warning, reason: FailedScheduling, from: default-scheduler, at: 3m ago, count: 12, message: "0/1 nodes are available: 1 Insufficient cpu, 1 Insufficient memory."}
  - {is: PerconaServerMongoDB.psmdb.percona.com reviews, finalizers: [percona.com/delete-psmdb-pods-in-order], status: {state: ready, ready: 3, size: 3}}
expect:
  perconaservermongodb catalog: stuck; remove-finalizer catalog [leak]
says: [is pod primary, catalog-rs0-0]
