objects:
  - {is: ConfigMap owner, deleted: 20m, finalizers: [foregroundDeletion]}
  - {is: ConfigMap second, owners: [ConfigMap owner], metadata: {creationTimestamp: 5s ago}}
expect:
  cm owner: stuck; remove-finalizer owner [leak]
