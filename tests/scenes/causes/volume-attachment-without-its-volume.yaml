objects:
  - is: VolumeAttachment csi-1
    deleted: 20m
    finalizers: [external-attacher/disk-test]
    spec: {attacher: disk.test, nodeName: worker, source: {persistentVolumeName: vanished}}
expect:
  volumeattachment csi-1: stuck; remove-finalizer csi-1 [data-loss]
