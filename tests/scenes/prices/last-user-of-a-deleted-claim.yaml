objects:
  - {is: Pod web, deleted: 20m, node: vanished, claims: [data]}
  - {is: PersistentVolumeClaim data, disk: Delete, deleted: 20m}
expect:
  pod web: stuck; force-delete web [leak,data-loss]
  pvc data: stuck; force-delete web [leak]
