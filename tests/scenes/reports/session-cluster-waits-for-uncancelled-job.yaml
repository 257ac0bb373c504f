# Source: https://github.com/apache/flink-kubernetes-operator/pull/1110
# Cause: The operator let the FlinkSessionJob go without cancelling its job because the session cluster was being deleted, and now refuses to delete the cluster because that job still runs.
# Fix: Cancel the named job through the JobManager (with a savepoint if its state matters), after which the operator finishes; the earlier event about deleting the session job is out of date.
# Verdict: stuck | protected
types: [{apiVersion: flink.apache.org/v1, kind: FlinkSessionJob, plural: flinksessionjobs, namespaced: true}]
objects:
  - {is: Node worker}
  - {is: Deployment flink-system/flink-kubernetes-operator}
  - is: Pod flink-system/flink-kubernetes-operator-8b6c7d9f5-r5t2m
    node: worker
    labels: {app: flink-kubernetes-operator}
    spec: {serviceAccountName: flink-operator}
    log: |
      2026-01-01T02:25:01Z o.a.f.k.o.r.d.SessionReconciler [WARN ][shop/streams] The session jobs [order-totals] should be deleted first
      2026-01-01T02:25:20Z o.a.f.k.o.r.s.SessionJobReconciler [INFO ][shop/order-totals] Session cluster is being deleted, skipping job cancellation
      2026-01-01T02:59:30Z o.a.f.k.o.c.FlinkDeploymentController [INFO ][shop/clicks] Resource fully reconciled, nothing to do...
      2026-01-01T02:59:45Z o.a.f.k.o.c.FlinkDeploymentController [INFO ][shop/streams] Cleaning up FlinkDeployment
  - is: FlinkDeployment.flink.apache.org streams
    deleted: 35m
    finalizers: [flinkdeployments.flink.apache.org/finalizer]
    spec: {flinkVersion: v1_20, serviceAccount: flink}
    status: {lifecycleState: DELETING, jobManagerDeploymentStatus: READY, reconciliationStatus: {state: DEPLOYED}}
    events:
      - {type: Warning, reason: CleanupFailed, message: "The session jobs [order-totals] should be deleted first", at: 35m ago, count: 2, from: Operator}
      - {type: Warning, reason: CleanupFailed, message: "The session cluster has non terminated jobs [3fa81c0d5e7b42699c1d20b7e4a6f853] that should be cancelled first", at: 15s ago, count: 138, from: Operator}
      - {type: Normal, reason: Cleanup, message: Cleaning up FlinkDeployment, at: 15s ago, count: 140, from: Operator}
  - {is: Deployment streams, owners: [FlinkDeployment.flink.apache.org streams]}
  - is: Pod streams-6f7c8d5b9-c9x4v
    node: worker
    labels: {app: streams, component: jobmanager}
    log: |
      2026-01-01T02:59:10Z INFO org.apache.flink.runtime.checkpoint.CheckpointCoordinator [] - Completed checkpoint 912 for job 3fa81c0d5e7b42699c1d20b7e4a6f853 (48211 bytes, checkpointDuration=140 ms).
  - {is: Pod streams-taskmanager-1-1, node: worker, labels: {app: streams, component: taskmanager}, owners: [Deployment streams]}
  - {is: ServiceAccount flink}
  - {is: FlinkDeployment.flink.apache.org clicks, finalizers: [flinkdeployments.flink.apache.org/finalizer], status: {lifecycleState: STABLE}}
expect:
  flinkdeployment streams: protected; remove-finalizer streams [leak,interrupt]
says: [3fa81c0d5e7b42699c1d20b7e4a6f853, should be cancelled first]
