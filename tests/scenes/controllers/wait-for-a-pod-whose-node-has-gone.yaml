objects:
  - {is: Node worker}
  - {is: Deployment acme/runner-controller}
  - is: Pod acme/runner-controller-1
    node: worker
    labels: {app: runner-controller}
    log: |
      2026-01-01T02:59:00Z INFO shop/runner-x7q: waiting for the job to finish
  - {is: Pod runner-x7q, node: spot-3, deleted: 3h, grace: 0, finalizers: [runner.acme.test/graceful-stop]}
expect:
  pod runner-x7q: stuck; remove-finalizer runner-x7q [leak,interrupt]
headline: [spot-3]
