# A binding leads to the end that went second, and never back to the one that set the deletion off.
objects:
  - {is: Deployment acme/mirror-operator}
  - is: Mirror.acme.test orders
    deleted: 20m
    finalizers: [acme.test/mirror-operator]
    spec: {mirrorContentName: content-7}
    events:
      - {type: Normal, reason: Waiting, message: waiting for the content to go, at: 10s ago, count: 30, from: mirror-operator}
  - is: MirrorContent.acme.test /content-7
    deleted: 19m
    finalizers: [acme.test/mirror-operator]
    spec: {mirrorRef: {kind: Mirror, name: orders, namespace: shop}}
  - is: Mirror.acme.test quiet
    deleted: 20m
    finalizers: [acme.test/mirror-operator]
    spec: {mirrorContentName: content-8}
  - is: MirrorContent.acme.test /content-8
    deleted: 19m
    finalizers: [acme.test/mirror-operator]
    spec: {mirrorRef: {kind: Mirror, name: quiet, namespace: shop}}
expect:
  mirrorcontent content-7: stuck; remove-finalizer content-7 [leak]
  mirror orders: stuck; remove-finalizer content-7 [leak]
  mirrorcontent content-8: stuck; remove-finalizer content-8 [leak]
  mirror quiet: stuck; remove-finalizer content-8 [leak]
