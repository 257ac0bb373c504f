objects:
  - {is: PersistentVolume released, policy: Delete, spec: {claimRef: {namespace: shop, name: data, uid: old}, capacity: {storage: 1Gi}}}
  - {is: PersistentVolume retired, policy: Retain, spec: {claimRef: {namespace: shop, name: logs, uid: older}}}
  - {is: PersistentVolume spare, policy: Delete, status: {phase: Available}}
expect:
  pvc data --rescue: &back progressing; retain released []; reserve released []; recreate data []; await-binding released []
  pv --all --rescue: *back
  pvc --all --rescue: *back
  pv retired --rescue: progressing; reserve retired []; recreate logs []; await-binding retired []
  pv spare --rescue: not-deleting
says: [may be wiped already]
