objects:
  - {is: Gadget.acme.test old, deleted: 20m, finalizers: [example.com/hold]}
failures:
  - {verbs: [patch], code: 422, message: 'Gadget.acme.test "old" is invalid: size: Invalid value: 9'}
expect:
  gadget old: stuck; remove-finalizer old [leak]
