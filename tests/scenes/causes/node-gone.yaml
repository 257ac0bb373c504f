objects:
  - {is: Pod web, node: vanished, deleted: 20m}
  - {is: Pod ghost, node: vanished, deleted: 5s, grace: 0, finalizers: [example.com/hold]}
expect:
  pod web: stuck; force-delete web [leak]
  pod ghost: stuck; remove-finalizer ghost [leak]
