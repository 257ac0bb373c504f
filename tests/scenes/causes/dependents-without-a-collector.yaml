objects:
  - {is: ConfigMap childless, deleted: 20m, finalizers: [foregroundDeletion]}
  - {is: ConfigMap parent, deleted: 20m, finalizers: [foregroundDeletion]}
  - {is: ConfigMap child, owners: [ConfigMap parent]}
expect:
  cm childless: stuck; remove-finalizer childless []
  cm parent: stuck; remove-finalizer parent [leak]
