# What it names is shared, or bound to another. That they go together makes neither a part of it.
objects:
  - {is: Deployment acme/mirror-operator}
  - is: Mirror.acme.test orders
    deleted: 20m
    finalizers: [acme.test/mirror-operator]
    spec: {mirrorContentName: content-7, mirrorClassName: hourly}
    events:
      - {reason: DeleteFailed, message: the peer does not answer, at: 10s ago, count: 30, from: mirror-operator}
  - is: MirrorContent.acme.test /content-7
    deleted: 19m
    finalizers: [acme.test/mirror-operator]
    spec: {mirrorRef: {kind: Mirror, name: orders, namespace: billing}}
  - {is: MirrorClass.acme.test /hourly, deleted: 19m, finalizers: [acme.test/mirror-operator]}
expect:
  mirror orders: stuck; remove-finalizer orders [leak]
headline: [the peer does not answer]
