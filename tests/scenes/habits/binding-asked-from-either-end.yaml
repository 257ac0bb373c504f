# Each end of a binding names the other. The one that fails by itself is its own cause, and the other is left alone.
objects:
  - {is: Deployment acme/mirror-operator}
  - is: Mirror.acme.test orders
    deleted: 20m
    finalizers: [acme.test/mirror-operator]
    spec: {mirrorContentName: content-7}
  - is: MirrorContent.acme.test /content-7
    deleted: 20m
    finalizers: [acme.test/mirror-operator]
    spec: {mirrorRef: {kind: Mirror, name: orders, namespace: shop}}
    events:
      - {reason: DeleteFailed, message: the pool is read-only, at: 10s ago, count: 30, from: mirror-operator}
expect:
  mirrorcontent content-7: stuck; remove-finalizer content-7 [leak]
  mirror orders: stuck; remove-finalizer content-7 [leak]
headline: [the pool is read-only]
