objects:
  - {is: ConfigMap settings, deleted: 20m, finalizers: [example.com/hold]}
expect:
  cm settings: stuck; remove-finalizer settings [leak]
