# The claim is found by its metadata, but only its spec leads to the disk.
objects:
  - {is: Deployment acme-system/acme-operator}
  - is: Stack.acme.test shop
    deleted: 20m
    finalizers: [acme.test/cleanup]
    status: {resources: [{apiVersion: v1, kind: PersistentVolumeClaim, namespace: shop, name: data}]}
  - {is: PersistentVolumeClaim data, disk: Delete, deleted: 20m, finalizers: [backup.example.com/export]}
expect:
  stack shop: stuck; remove-finalizer data [leak,data-loss]
