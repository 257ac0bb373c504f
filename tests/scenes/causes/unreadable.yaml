objects:
  - {is: ConfigMap owner, deleted: 20m, finalizers: [foregroundDeletion]}
  - {is: Secret keys, deleted: 20m, finalizers: [example.com/hold], owners: [ConfigMap owner]}
failures:
  - {verbs: [get], resources: [secrets], code: 403, message: forbidden}
expect:
  cm owner: unknown
