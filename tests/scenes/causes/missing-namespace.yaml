missingNamespace: shop
objects:
  - {is: ConfigMap held, deleted: 20m, finalizers: [example.com/hold]}
  - {is: ConfigMap settings}
expect:
  cm held: stuck; create-namespace shop []; remove-finalizer held [leak,interrupt]; delete shop [interrupt]
  cm settings: not-deleting
  ns shop: exit 1
