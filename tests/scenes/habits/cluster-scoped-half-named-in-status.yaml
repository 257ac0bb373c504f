# The claim has its other half only in its status, and that half gives no kind.
objects:
  - {is: Deployment acme/share-operator}
  - is: ShareClaim.acme.test media
    deleted: 20m
    finalizers: [acme.test/share-operator]
    status: {boundShareName: export-3}
    events:
      - {type: Normal, reason: Skipped, message: quota not found, at: 19m ago, from: share-operator}
  - is: Share.acme.test /export-3
    deleted: 19m
    finalizers: [acme.test/share-operator]
    spec: {shareClaimRef: {name: media, namespace: shop}}
    events:
      - {reason: DeleteFailed, message: the filer does not answer, at: 10s ago, count: 30, from: share-operator}
expect:
  shareclaim media: stuck; remove-finalizer export-3 [leak]
headline: [export-3, the filer does not answer]
