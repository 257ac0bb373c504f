objects:
  - {is: Deployment acme/database-operator, replicas: 0}
  - {is: Database.acme.test scratch, deleted: 45m, finalizers: [acme.test/database]}
  - {is: Database.acme.test prod/orders, deleted: 3h, finalizers: [acme.test/database]}
  - {is: PersistentVolumeClaim prod/orders, disk: Delete, owners: [Database.acme.test prod/orders]}
expect:
  database scratch --repair: stuck; start-controller database-operator [cluster-wide,data-loss]
says: [disk-of-pv-orders]
