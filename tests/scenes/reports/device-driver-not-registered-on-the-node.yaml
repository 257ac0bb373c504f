# Source: https://github.com/kubernetes/kubernetes/issues/131957
# Cause: The pod's ResourceClaim needs a DRA driver that is not registered on its node, and the kubelet will not finish the pod until that driver has unprepared the claim.
# Fix: Run the driver's kubelet plugin on that node, or force-delete the pod, which is safe here because nothing was prepared and no container started.
# Verdict: stuck
objects:
  - {is: Node worker}
  - is: Pod trainer
    node: worker
    deleted: 30m
    grace: 30
    spec: {resourceClaims: [{name: accel, resourceClaimName: trainer-accel}]}
    status:
      phase: Pending
      containerStatuses: [{name: app, ready: false, restartCount: 0, state: {waiting: {reason: ContainerCreating}}}]
    events:
      - {type: Normal, reason: Scheduled, from: default-scheduler, at: 36m ago, message: Successfully assigned shop/trainer to worker}
      - {type: Warning, reason: FailedPrepareDynamicResources, from: kubelet, at: 32m ago, count: 4, message: "Failed to prepare dynamic resources: failed to get gRPC client for driver accel.acme.test: plugin name accel.acme.test not found in the list of registered DRA plugins"}
  - is: ResourceClaim.resource.k8s.io trainer-accel
    finalizers: [resource.kubernetes.io/delete-protection]
    spec: {devices: {requests: [{name: accel, exactly: {deviceClassName: accel.acme.test}}]}}
    status:
      allocation: {devices: {results: [{request: accel, driver: accel.acme.test, pool: fabric, device: accel-0}]}}
      reservedFor: [{resource: pods, name: trainer, uid: pod-trainer}]
  - {is: ResourceSlice.resource.k8s.io /fabric-x7k2p, spec: {driver: accel.acme.test, allNodes: true, pool: {name: fabric, generation: 1, resourceSliceCount: 1}, devices: [{name: accel-0}]}}
  - {is: Deployment acme-system/accel-controller}
  - is: Pod acme-system/accel-controller-6f5d8-j9s4v
    node: worker
    labels: {app: accel-controller}
    log: |
      2026-01-01T02:00:03Z INFO published resource slices pool=fabric devices=1
  - {is: Pod web-5b9c7-n6p1s, node: worker}
expect:
  pod trainer: stuck; force-delete trainer [leak]
says: [accel.acme.test, registered DRA plugins]
