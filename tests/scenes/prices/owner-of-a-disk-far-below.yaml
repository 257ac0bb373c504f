objects:
  - {is: Service web, deleted: 20m, finalizers: [example.com/hold]}
  - {is: Deployment web, owners: [Service web]}
  - {is: StatefulSet store, owners: [Deployment web]}
  - {is: PersistentVolumeClaim store-0, disk: Delete, owners: [StatefulSet store]}
  - {is: Tenant.acme.test /blue, deleted: 20m, finalizers: [example.com/hold]}
  - {is: PersistentVolume loose, policy: Delete, owners: [Tenant.acme.test /blue]}
expect:
  svc web: stuck; remove-finalizer web [leak,data-loss]
  tenant blue: stuck; remove-finalizer blue [leak,data-loss]
