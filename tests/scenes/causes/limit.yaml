objects:
  - {is: ConfigMap link-$n, copies: 103, deleted: 20m, finalizers: [foregroundDeletion], owners: [ConfigMap link-$p]}
expect:
  cm link-1: unknown
