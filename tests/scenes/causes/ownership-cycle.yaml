objects:
  - {is: ConfigMap hen, deleted: 20m, finalizers: [foregroundDeletion], owners: [ConfigMap egg]}
  - {is: ConfigMap egg, deleted: 20m, finalizers: [foregroundDeletion], owners: [ConfigMap hen]}
expect:
  cm hen: stuck; remove-finalizer egg []
