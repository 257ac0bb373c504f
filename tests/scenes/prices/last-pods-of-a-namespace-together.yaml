objects:
  - {is: Namespace shop, deleted: 20m}
  - {is: Node lost, ready: false}
  - {is: Pod web-$n, copies: 2, deleted: 20m, node: lost}
  - {is: PersistentVolumeClaim data, disk: Delete}
expect:
  pod web-1: stuck; force-delete web-1 [leak]
  pods --all: stuck; force-delete web-1 [leak,data-loss] / stuck; force-delete web-2 [leak,data-loss]
