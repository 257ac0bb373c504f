objects:
  - {is: Node worker}
  - {is: Pod db, node: worker, claims: [data]}
  - {is: PersistentVolumeClaim data, deleted: 1m, disk: Delete, owners: [StatefulSet gone]}
  - {is: PersistentVolumeClaim logs, spec: {volumeName: logs}}
  - {is: PersistentVolume logs, deleted: 1m, policy: Retain, claim: shop/logs}
  - {is: PersistentVolumeClaim quiet, disk: Delete}
expect:
  pvc data --rescue: progressing; retain pv-data []; release data []; reserve pv-data []; recreate data []; await-binding pv-data []
  pv logs --rescue: progressing; release logs []; recreate logs []; await-binding logs []
  pvc logs --rescue: progressing; release logs []; recreate logs []; await-binding logs []
  pvc quiet --rescue: not-deleting
  pvc lgos --rescue: exit 1
  pvc --rescue: exit 2
says: [loses its owner StatefulSet gone]
