objects:
  - {is: Node worker}
  - {is: Deployment acme/database-operator}
  - is: Pod acme/database-operator-1
    node: worker
    labels: {app: database-operator}
    log: |
      2026-01-01T01:00:00Z INFO starting workers
  - is: Database.acme.test orders
    deleted: 40m
    finalizers: [acme.test/cleanup]
    writes: [{by: database-operator, at: 160m ago, status: [conditions]}]
    status: {conditions: [{type: Ready, status: "False", reason: ReconcileError, message: "failed to resize: quota exceeded", lastTransitionTime: 160m ago}]}
expect:
  database orders --repair: stuck; restart-controller database-operator [cluster-wide]
  database orders: stuck; remove-finalizer orders [leak]
headline: [shows no sign of having acted]
says: [rollout restart]
never: [fails to clean up]
