objects:
  - {is: Deployment billing/ledger-operator}
  - {is: ConfigMap books, deleted: 1h, finalizers: [ledger.example.com/cleanup], writes: [{by: helm, at: 30h ago, finalizers: [ledger.example.com/cleanup]}]}
expect:
  cm books: stuck; remove-finalizer books [leak]
says: [came with a chart]
never: [ledger-operator, reinstall]
