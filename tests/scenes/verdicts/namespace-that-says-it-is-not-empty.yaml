objects:
  - is: Namespace shop
    deleted: 20m
    status:
      conditions:
        - {type: NamespaceContentRemaining, status: "True", message: "Some resources are remaining: buckets.acme.test has 1 resource instances"}
expect:
  ns shop: unknown; finalize-namespace shop [data-loss]
