objects:
  - {is: Secret keys, deleted: 20m, finalizers: [example.com/deletion-protection]}
  - {is: ConfigMap a, deleted: 20m, finalizers: [example.com/do-not-delete]}
  - {is: ConfigMap b, deleted: 20m, finalizers: [example.com/preventDeletion]}
  - {is: ConfigMap c, deleted: 20m, finalizers: [example.com/in-use]}
  - {is: ConfigMap d, deleted: 20m, finalizers: [example.com/cleanup]}
expect:
  secret keys: protected; remove-finalizer keys [leak,interrupt]
  cm a: protected; remove-finalizer a [leak,interrupt]
  cm b: protected; remove-finalizer b [leak,interrupt]
  cm c: protected; remove-finalizer c [leak,interrupt]
  cm d: stuck; remove-finalizer d [leak]
