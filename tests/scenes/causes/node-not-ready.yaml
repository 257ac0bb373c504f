objects:
  - {is: Node worker, ready: false}
  - {is: Pod web, node: worker, deleted: 20m, finalizers: [example.com/hold]}
expect:
  pod web: stuck; remove-finalizer web [leak]; force-delete web [leak]
