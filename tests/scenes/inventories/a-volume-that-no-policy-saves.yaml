objects:
  - {is: DaemonSet longhorn-system/longhorn-manager, status: {desiredNumberScheduled: 1, numberReady: 1}}
  - {is: PersistentVolumeClaim photos, spec: {volumeName: pvc-77}}
  - {is: PersistentVolume pvc-77, policy: Delete, claim: photos, spec: {csi: {driver: driver.longhorn.io, volumeHandle: pvc-77}}}
  - {is: Volume.longhorn.io longhorn-system/pvc-77, deleted: 1m, finalizers: [longhorn.io]}
expect:
  volumes.longhorn.io pvc-77 -n longhorn-system --rescue: progressing; retain pvc-77 []; save pvc-77 []
  pvc photos --rescue: progressing; retain pvc-77 []
says: [whatever its policy]
