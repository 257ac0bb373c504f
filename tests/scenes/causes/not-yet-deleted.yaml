objects:
  - {is: Namespace shop, deleted: 20m}
  - {is: ConfigMap settings}
expect:
  ns shop: stuck; delete settings []
