# Source: https://github.com/zalando/postgres-operator/issues/3014
# Cause: The healthy operator acts on an update only if the spec or annotations changed, so it drops the update that set deletionTimestamp.
# Fix: Make the operator look again by restarting it (or changing an annotation), so that it cleans up and removes its own finalizer.
# Verdict: stuck
objects:
  - {is: Node worker}
  - {is: Deployment deployment/postgres-operator in postgres-operator}
  - is: Pod deployment/postgres-operator in postgres-operator-849bd-h5n8r
    node: worker
    labels: {app: postgres-operator}
    spec: {serviceAccountName: postgres-operator}
    log: |
      2026-01-01T02:33:10Z level=info msg="SYNC event has been queued" cluster-name=shop/acid-orders pkg=controller worker=0
      2026-01-01T02:33:10Z level=info msg="syncing of the cluster started" cluster-name=shop/acid-orders pkg=controller worker=0
      2026-01-01T02:33:12Z level=info msg="cluster has been synced" cluster-name=shop/acid-orders pkg=controller worker=0
      2026-01-01T02:55:31Z level=info msg="UPDATE event has been queued" cluster-name=shop/acid-billing pkg=controller worker=1
      2026-01-01T02:55:34Z level=info msg="cluster has been updated" cluster-name=shop/acid-billing pkg=controller worker=1
  - is: Postgresql.acid.zalan.do acid-orders
    deleted: 22m
    finalizers: [postgres-operator.acid.zalan.do]
    writes:
      - {by: postgres-operator, at: 9h ago, finalizers: [postgres-operator.acid.zalan.do]}
      - {by: postgres-operator, at: 9h ago, status: [PostgresClusterStatus]}
    spec: {teamId: acid, numberOfInstances: 1, volume: {size: 10Gi}}
    status: {PostgresClusterStatus: Running}
  - {is: StatefulSet acid-orders, labels: {application: spilo, cluster-name: acid-orders}, spec: {replicas: 1}, status: {replicas: 1, readyReplicas: 1}}
  - {is: Pod acid-orders-0, node: worker, owners: [StatefulSet acid-orders], claims: [pgdata-acid-orders-0], labels: {application: spilo, cluster-name: acid-orders, spilo-role: master}}
  - {is: PersistentVolumeClaim pgdata-acid-orders-0, disk: Delete, labels: {application: spilo, cluster-name: acid-orders}}
  - {is: Postgresql.acid.zalan.do acid-billing, finalizers: [postgres-operator.acid.zalan.do], status: {PostgresClusterStatus: Running}}
expect:
  postgresql acid-orders: stuck; remove-finalizer acid-orders [leak]
says: [deployment/postgres-operator in postgres-operator, restart]
never: [the cause is unknown]
