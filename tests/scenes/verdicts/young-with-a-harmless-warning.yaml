objects:
  - &web
    is: Service by-policy
    deleted: 2s
    finalizers: [service.kubernetes.io/load-balancer-cleanup]
    spec: {type: LoadBalancer}
    events: [{reason: PolicyViolation, message: "policy require-labels failed: label team is required", at: 1s ago, from: kyverno-admission}]
  - <<: *web
    is: Service by-endpoints
    events: [{reason: FailedToUpdateEndpoint, message: Failed to update endpoint shop/by-endpoints, at: 1s ago, from: endpoint-controller}]
  - {<<: *web, is: Service no-errors, events: [{type: Normal, reason: Deleting, message: 0 errors so far, at: 1s ago}]}
  - is: Bucket.acme.test logs
    deleted: 2s
    finalizers: [acme.test/empty-bucket]
    status: {conditions: [{type: Ready, status: "False", reason: Deleting, lastTransitionTime: 1s ago}]}
  - <<: *web
    is: Service failing
    events: [{reason: SyncLoadBalancerFailed, message: "failed to delete load balancer: 403", at: 1s ago, from: service-controller}]
expect:
  svc by-policy: progressing; remove-finalizer by-policy [leak,interrupt]
  svc by-endpoints: progressing; remove-finalizer by-endpoints [leak,interrupt]
  svc no-errors: progressing; remove-finalizer no-errors [leak,interrupt]
  bucket logs: progressing; remove-finalizer logs [leak,interrupt]
  svc failing: stuck; remove-finalizer failing [leak,interrupt]
