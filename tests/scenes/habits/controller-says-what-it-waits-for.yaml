objects:
  - is: Machine.cluster.x-k8s.io worker-1
    deleted: 3h
    finalizers: [machine.cluster.x-k8s.io]
    status:
      conditions:
        - {type: DrainingSucceeded, status: "True", lastTransitionTime: 170m ago}
        - {type: VolumeDetachSucceeded, status: "False", message: Waiting for node volumes to be detached, lastTransitionTime: 170m ago}
  - {is: VSphereMachine.infrastructure.cluster.x-k8s.io worker-1, finalizers: [vspheremachine.infrastructure.cluster.x-k8s.io], owners: [Machine.cluster.x-k8s.io worker-1]}
  - {is: Deployment capi-system/capi-controller-manager}
  - {is: Deployment acme/pool-operator}
  - {is: Node worker}
  - is: Pod acme/pool-operator-1
    node: worker
    labels: {app: pool-operator}
    log: |
      2026-01-01T02:59:00Z INFO shop/by-log: 2 leases are still active, will look again
      2026-01-01T02:59:01Z INFO shop/by-log: reconcile ended
  - &pool {is: Pool.acme.test by-log, deleted: 3h, finalizers: [acme.test/release]}
  - {<<: *pool, is: Pool.acme.test by-event, events: [{type: Normal, reason: Pending, message: waiting for pod/client-7 to end, at: 5s ago, count: 300}]}
  - {is: Pod client-7, node: worker}
  - {<<: *pool, is: Pool.acme.test by-field, status: {phase: Draining, note: three addresses have not come back}, writes: [{by: manager, at: 2h ago, status: [phase, note]}]}
  - {<<: *pool, is: Pool.acme.test from-before, status: {conditions: [{type: Ready, status: "False", message: waiting for a subnet, lastTransitionTime: 30h ago}]}, writes: [{by: manager, at: 30h ago, status: [conditions]}]}
expect:
  machine worker-1: protected; remove-finalizer worker-1 [leak,interrupt,data-loss]
  pool by-log: protected; remove-finalizer by-log [leak,interrupt]
  pool by-event: protected; remove-finalizer by-event [leak,interrupt]
  pool by-field: protected; remove-finalizer by-field [leak,interrupt]
  pool from-before: stuck; remove-finalizer from-before [leak]
says: [Waiting for node volumes, 2 leases are still active, waiting for pod/client-7 to end, three addresses have not come back]
never: [exclude-node-draining]
