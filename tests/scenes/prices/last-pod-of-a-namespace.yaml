objects:
  - {is: Namespace shop, deleted: 20m}
  - {is: Pod web, deleted: 20m, node: vanished}
  - {is: PersistentVolumeClaim data, disk: Delete}
  - {is: Namespace kept, deleted: 20m}
  - {is: Pod kept/web, deleted: 20m, node: vanished}
  - {is: PersistentVolumeClaim kept/archive, disk: Retain}
expect:
  pod web: stuck; force-delete web [leak,data-loss]
  ns shop: stuck; force-delete web [leak]
  pod web -n kept: stuck; force-delete web [leak]
