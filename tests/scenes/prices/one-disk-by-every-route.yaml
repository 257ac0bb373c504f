objects:
  - {is: CustomResourceDefinition databases.acme.test, defines: Database, deleted: 20m, finalizers: [customresourcecleanup.apiextensions.k8s.io]}
  - {is: ConfigMap release, deleted: 20m, finalizers: [foregroundDeletion]}
  - {is: Database.acme.test orders, deleted: 20m, finalizers: [example.com/hold], owners: [ConfigMap release]}
  - {is: PersistentVolumeClaim data, disk: Delete, owners: [Database.acme.test orders]}
expect:
  database orders: stuck; remove-finalizer orders [leak,data-loss]
  crd databases.acme.test: stuck; remove-finalizer orders [leak,data-loss]
  cm release: stuck; remove-finalizer orders [leak,data-loss]
  database --all: stuck; remove-finalizer orders [leak,data-loss]
