objects:
  - {is: StatefulSet web, spec: {replicas: 0}}
  - {is: PersistentVolume of-web, policy: Delete, spec: {claimRef: {namespace: shop, name: data-web-0, uid: old}}}
  - {is: PersistentVolumeClaim data-orders-0, disk: Delete, deleted: 5s, owners: [StatefulSet orders-db]}
  - {is: Database.acme.test billing}
  - {is: PersistentVolumeClaim image, disk: Delete, deleted: 5s, owners: [DataVolume.cdi.kubevirt.io image]}
expect:
  statefulset web --rescue: progressing; retain of-web []
  database orders --rescue: progressing; retain pv-data-orders-0 []
  database oders --rescue: exit 1
  pvc image --rescue: progressing; retain pv-image []; release image []; reserve pv-image []; recreate image []; await-binding pv-image []
says: [kubectl unstick pv/of-web --rescue, kubectl unstick pvc/data-orders-0]
