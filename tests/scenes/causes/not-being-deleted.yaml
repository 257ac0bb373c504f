objects:
  - {is: Node worker, ready: false}
  - {is: Pod web, node: worker, claims: [data], finalizers: [example.com/hold]}
  - {is: PersistentVolumeClaim data}
expect:
  pod web: not-deleting
  pvc data: not-deleting
  pod wbe: exit 1
