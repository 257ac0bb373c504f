objects:
  - {is: Database.acme.test orders, deleted: 20m, finalizers: [example.com/hold]}
  - {is: PersistentVolumeClaim data, disk: Retain, owners: [Database.acme.test orders]}
  - {is: Database.acme.test plain, deleted: 20m, finalizers: [example.com/hold]}
failures:
  - {verbs: [get, list], resources: [persistentvolumes], code: 403, message: forbidden}
expect:
  database orders: stuck; remove-finalizer orders [leak,data-loss]
  database plain: stuck; remove-finalizer plain [leak]
