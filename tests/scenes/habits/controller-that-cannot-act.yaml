objects:
  - is: Deployment acme/bucket-operator
    spec: {template: {spec: {containers: [{name: app, env: [{name: WATCH_NAMESPACE, value: "team-a,team-b"}]}]}}}
  - {is: Bucket.acme.test logs, deleted: 1h, finalizers: [acme.test/empty-bucket]}
  - {is: Deployment mail/relay-operator}
  - {is: Lease mail/8f2a.relay.example, spec: {holderIdentity: relay-operator-5d-x_1, renewTime: 2h ago, leaseDurationSeconds: 15}}
  - {is: Route.relay.example out, deleted: 1h, finalizers: [relay.example/route]}
expect:
  bucket logs: stuck; remove-finalizer logs [leak]
  route out: stuck; remove-finalizer out [leak]
says: [does not watch namespace shop, has stopped renewing its leader Lease]
