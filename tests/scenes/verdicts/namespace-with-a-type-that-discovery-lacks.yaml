undiscovered: Bucket
objects:
  - {is: Namespace shop, deleted: 20m}
  - {is: CustomResourceDefinition buckets.acme.test, defines: Bucket}
  - {is: Bucket.acme.test logs, deleted: 20m, finalizers: [example.com/hold]}
expect:
  ns shop: unknown; finalize-namespace shop [data-loss]
