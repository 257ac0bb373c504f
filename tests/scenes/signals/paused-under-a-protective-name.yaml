objects:
  - {is: Node worker}
  - {is: Deployment acme/database-operator}
  - is: Pod acme/database-operator-1
    node: worker
    labels: {app: database-operator}
    log: |
      2026-01-01T01:00:00Z INFO starting workers
  - {is: Database.acme.test orders, deleted: 40m, finalizers: [acme.test/locked-by-admin], spec: {paused: true}}
expect:
  database orders: stuck|protected; remove-finalizer orders [leak,interrupt]
says: [spec.paused]
