objects:
  - {is: Namespace shop, deleted: 20m, finalizers: [example.com/hold], spec: {finalizers: []}}
  - {is: ConfigMap inside, deleted: 20m, finalizers: [example.com/hold]}
expect:
  ns shop: stuck; remove-finalizer inside [leak]
  ns shop --finalizer example.com/hold: stuck; remove-finalizer shop [leak,interrupt,data-loss]
