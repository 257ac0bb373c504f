objects:
  - is: Namespace shop
    deleted: 20m
    status:
      conditions:
        - {type: NamespaceContentRemaining, status: "True", message: "Some resources are remaining: buckets.acme.test has 1 resource instances"}
        - {type: NamespaceFinalizersRemaining, status: "True", message: "Some content in the namespace has finalizers remaining: acme.test/empty-bucket in 1 resource instances"}
failures:
  - {verbs: [list], code: 403, message: forbidden}
expect:
  ns shop: unknown
says: [buckets.acme.test has 1 resource, acme.test/empty-bucket in 1]
never: [/finalize]
