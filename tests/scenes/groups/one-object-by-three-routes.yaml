objects:
  - {is: Namespace shop, deleted: 45m}
  - {is: Deployment acme/acme-operator, replicas: 0}
  - {is: CustomResourceDefinition buckets.acme.test, defines: Bucket, deleted: 45m, finalizers: [customresourcecleanup.apiextensions.k8s.io]}
  - {is: Bucket.acme.test bucket-$n, copies: 2, deleted: 45m, finalizers: [acme.test/bucket], status: {arn: "arn:aws:s3:::bucket-$n"}}
  - {is: CustomResourceDefinition queues.acme.test, defines: Queue, deleted: 45m, finalizers: [customresourcecleanup.apiextensions.k8s.io]}
  - {is: Queue.acme.test queue-$n, copies: 2, deleted: 45m, finalizers: [acme.test/queue], status: {arn: "arn:aws:s3:::queue-$n"}}
files:
  stack.yaml: |
    ---
    {apiVersion: v1, kind: Namespace, metadata: {name: shop}}
    ---
    {apiVersion: v1, kind: ServiceAccount, metadata: {name: acme-operator}}
    ---
    {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: buckets.acme.test}}
    ---
    {apiVersion: acme.test/v1, kind: Bucket, metadata: {name: bucket-1}}
    ---
    {apiVersion: acme.test/v1, kind: Bucket, metadata: {name: bucket-2}}
    ---
    {apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: queues.acme.test}}
    ---
    {apiVersion: acme.test/v1, kind: Queue, metadata: {name: queue-1}}
    ---
    {apiVersion: acme.test/v1, kind: Queue, metadata: {name: queue-2}}
expect:
  -f stack.yaml --exit-code: exit 3
  --all --cause finalizer --exit-code: exit 3
  -A: 7 in 1 groups
says: [Holds up namespace/shop]
