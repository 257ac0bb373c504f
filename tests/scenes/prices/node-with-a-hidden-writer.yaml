objects:
  - &node {is: Node with-daemon, deleted: 20m, finalizers: [example.com/hold]}
  - {is: PersistentVolumeClaim data, disk: Retain}
  - {is: Pod agent, node: with-daemon, claims: [data], owners: [DaemonSet agent]}
  - {<<: *node, is: Node with-disk}
  - {is: VolumeAttachment csi-1, spec: {nodeName: with-disk, source: {persistentVolumeName: pv-data}}, status: {attached: true}}
  - {<<: *node, is: Node empty}
expect:
  node with-daemon: stuck; remove-finalizer with-daemon [leak,data-loss]
  node with-disk: stuck; remove-finalizer with-disk [leak,data-loss]
  node empty: stuck; remove-finalizer empty [leak]
