objects:
  - {is: Namespace shop, deleted: 20m}
failures:
  - {verbs: [list], resources: [secrets], code: 403, message: forbidden}
expect:
  ns shop: unknown; finalize-namespace shop [data-loss]
