objects:
  - &held {is: Database.acme.test orders, deleted: 20m, finalizers: [example.com/hold]}
  - {is: PersistentVolumeClaim orders, disk: Delete, owners: [Database.acme.test orders]}
  - {<<: *held, is: Database.acme.test retained}
  - {is: PersistentVolumeClaim retained, disk: Retain, owners: [Database.acme.test retained]}
  - {<<: *held, is: Database.acme.test plain}
  - {is: ConfigMap settings-$n, copies: 2, owners: [Database.acme.test plain]}
expect:
  database orders: stuck; remove-finalizer orders [leak,data-loss]
  database retained: stuck; remove-finalizer retained [leak]
  database plain: stuck; remove-finalizer plain [leak]
