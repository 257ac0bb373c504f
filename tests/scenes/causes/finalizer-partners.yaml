objects:
  - is: SQLInstance.sql.cnrm.cloud.google.com db
    deleted: 20m
    finalizers: [cnrm.cloud.google.com/finalizer, cnrm.cloud.google.com/deletion-defender]
expect:
  sqlinstance db: stuck; remove-finalizer db [leak,data-loss]
  sqlinstance db --finalizer cnrm.cloud.google.com/deletion-defender: stuck; remove-finalizer db [data-loss]
