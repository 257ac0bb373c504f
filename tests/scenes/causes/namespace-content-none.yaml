objects:
  - {is: Namespace shop, deleted: 20m}
expect:
  ns shop: stuck; finalize-namespace shop []
