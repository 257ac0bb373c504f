objects:
  - {is: Node worker}
  - {is: Deployment acme/archive-operator}
  - is: Pod acme/archive-operator-1
    node: worker
    labels: {app: archive-operator}
    log: |
      2026-01-01T01:00:00Z INFO starting workers
  - is: Archive.acme.test orders
    deleted: 3s
    finalizers: [acme.test/cleanup]
    events: [{reason: UploadFailed, message: "part 41 failed: 503 SlowDown, retrying in 2s", at: 1s ago, count: 1, from: archive-operator}]
expect:
  archive orders: stuck|progressing; remove-finalizer orders [leak,interrupt]
