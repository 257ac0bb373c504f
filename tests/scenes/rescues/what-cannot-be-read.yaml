objects:
  - {is: Database.acme.test orders}
  - {is: PersistentVolumeClaim data, disk: Delete, owners: [Database.acme.test orders]}
failures:
  - {resources: [databases.acme.test], code: 403, message: forbidden}
expect:
  pvc data --rescue: progressing; retain pv-data []
says: [whether a deletion takes it]
never: [nothing to rescue]
