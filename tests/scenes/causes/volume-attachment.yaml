objects:
  - {is: PersistentVolume disk, policy: Retain, deleted: 20m, finalizers: [external-attacher/disk-test]}
  - is: VolumeAttachment csi-1
    deleted: 20m
    finalizers: [external-attacher/disk-test]
    spec: {attacher: disk.test, nodeName: worker, source: {persistentVolumeName: disk}}
    status: {attached: true, detachError: {message: "rpc error: disk is busy"}}
expect:
  pv disk: stuck; remove-finalizer csi-1 [data-loss]
