objects:
  - {is: ConfigMap one, deleted: 20m, finalizers: [example.com/hold]}
  - {is: ConfigMap two, deleted: 20m, finalizers: [example.com/hold]}
  - {is: PersistentVolumeClaim shared, disk: Delete, owners: [ConfigMap one, ConfigMap two]}
expect:
  cm one: stuck; remove-finalizer one [leak]
  cm one two: stuck; remove-finalizer one [leak,data-loss] / stuck; remove-finalizer two [leak,data-loss]
