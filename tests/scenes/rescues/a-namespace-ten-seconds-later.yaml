objects:
  - {is: Namespace shop, deleted: 10s}
  - {is: Node worker}
  - {is: Pod db, node: worker, claims: [data], deleted: 5s}
  - {is: PersistentVolumeClaim data, disk: Delete}
  - {is: Secret key, data: {password: aHVudGVyMg==}}
expect:
  ns shop: progressing; force-delete db [leak,interrupt,data-loss]
  ns shop --rescue: progressing; retain pv-data []; save shop []; release shop []; recreate shop []; await-calm shop []
  pod db --rescue: progressing; retain pv-data []; save db []
  pvc data --rescue: progressing; retain pv-data []
says: [destroys the disk of pvc/data, kubectl unstick namespace/shop --rescue, the values of 1 Secret]
never: [Waiting is the best, aHVudGVyMg==]
