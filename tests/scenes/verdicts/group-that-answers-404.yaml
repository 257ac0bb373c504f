objects:
  - {is: Namespace shop, deleted: 20m}
  - {is: CustomResourceDefinition buckets.acme.test, defines: Bucket}
  - {is: Bucket.acme.test logs, deleted: 20m, finalizers: [example.com/hold]}
failures:
  - {verbs: [get, list], resources: [buckets.acme.test], code: 404, message: 404 page not found}
expect:
  ns shop: unknown; finalize-namespace shop [data-loss]
  bucket logs --ignore-not-found: exit 1
