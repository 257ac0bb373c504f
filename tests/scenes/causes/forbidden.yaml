objects:
  - {is: ConfigMap held, deleted: 20m, finalizers: [example.com/hold]}
failures:
  - {verbs: [patch], code: 403, message: 'User "dev" cannot patch resource "configmaps"'}
expect:
  cm held: stuck; remove-finalizer held [leak]
