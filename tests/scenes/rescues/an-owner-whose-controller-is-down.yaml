objects:
  - {is: Deployment acme/database-operator, replicas: 0}
  - {is: Database.acme.test orders, deleted: 20m, finalizers: [acme.test/drop]}
  - {is: StatefulSet orders, owners: [Database.acme.test orders]}
  - {is: PersistentVolumeClaim data, disk: Delete, owners: [StatefulSet orders]}
expect:
  database orders: stuck; remove-finalizer orders [leak,data-loss]
  database orders --rescue: progressing; retain pv-data []; detach orders []; save orders []
says: [kubectl unstick database/orders -n shop --rescue, Leave it so]
