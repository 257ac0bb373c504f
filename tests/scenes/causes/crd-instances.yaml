objects:
  - {is: CustomResourceDefinition buckets.acme.test, deleted: 20m, finalizers: [customresourcecleanup.apiextensions.k8s.io]}
  - {is: Bucket.acme.test team-$n/logs, copies: 2, deleted: 20m, finalizers: [example.com/hold]}
expect:
  crd buckets.acme.test: stuck; remove-finalizer logs [leak]; remove-finalizer logs [leak]
  crd buckets.acme.test --finalizer customresourcecleanup.apiextensions.k8s.io: stuck; remove-finalizer buckets.acme.test [data-loss]
