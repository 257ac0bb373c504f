objects:
  - {is: ResourceSet.sets.test platform/apps, deleted: 5m, finalizers: [sets.test/finalizer], status: {inventory: {entries: [{id: shop_orders__PersistentVolumeClaim}]}}}
  - {is: PersistentVolumeClaim orders, disk: Delete}
  - {is: PersistentVolumeClaim unlisted, disk: Delete}
  - {is: Kustomization.kustomize.toolkit.fluxcd.io platform/hidden, finalizers: [finalizers.fluxcd.io]}
failures:
  - {verbs: [list], resources: [kustomizations.kustomize.toolkit.fluxcd.io], code: 403, message: forbidden}
expect:
  pvc orders --rescue: progressing; retain pv-orders []
  pvc unlisted --rescue: progressing; retain pv-unlisted []
says: [may take it along, list kustomizations.kustomize.toolkit.fluxcd.io]
never: [nothing to rescue]
