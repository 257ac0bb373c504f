# A cluster-scoped object cannot have a namespaced owner, so the two name each other instead.
objects:
  - {is: Deployment acme/mirror-operator}
  - is: Mirror.acme.test orders
    deleted: 20m
    finalizers: [acme.test/mirror-operator]
    spec: {mirrorContentName: content-7}
    events:
      - {type: Normal, reason: Skipped, message: schedule not found, at: 19m ago, from: mirror-operator}
  - is: MirrorContent.acme.test /content-7
    deleted: 20m
    finalizers: [acme.test/mirror-operator]
    spec: {mirrorRef: {kind: Mirror, name: orders, namespace: shop}}
    events:
      - {reason: DeleteFailed, message: the pool is read-only, at: 10s ago, count: 30, from: mirror-operator}
expect:
  mirror orders: stuck; remove-finalizer content-7 [leak]
headline: [content-7, the pool is read-only]
