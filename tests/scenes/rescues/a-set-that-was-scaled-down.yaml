objects:
  - {is: Node worker}
  - is: StatefulSet web
    spec:
      replicas: 1
      persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}
      volumeClaimTemplates: [{metadata: {name: data}}]
  - {is: Pod web-0, node: worker, claims: [data-web-0], owners: [StatefulSet web]}
  - {is: Pod web-1, node: worker, claims: [data-web-1], owners: [StatefulSet web]}
  - {is: Pod web-2, node: worker, claims: [data-web-2], owners: [StatefulSet web], deleted: 5s}
  - {is: PersistentVolumeClaim data-web-0, disk: Delete}
  - {is: PersistentVolumeClaim data-web-1, disk: Delete}
  - {is: PersistentVolumeClaim data-web-2, disk: Delete, owners: [Pod web-2]}
  - {is: PersistentVolumeClaim data-web-3, disk: Delete}
expect:
  statefulset web --rescue: progressing; retain pv-data-web-1 []; retain pv-data-web-2 []
  pvc data-web-1 --rescue: progressing; retain pv-data-web-1 []; retain pv-data-web-2 []
  pvc data-web-0 data-web-3 --rescue: 2 in 1 groups
says: [--replicas=3]
