objects:
  - {is: Deployment flux-system/kustomize-controller}
  - {is: PersistentVolumeClaim prod/orders, disk: Delete}
  - {is: PersistentVolumeClaim archive, disk: Delete, labels: {kustomize.toolkit.fluxcd.io/prune: disabled}}
  - {is: "ClusterRole.rbac.authorization.k8s.io /acme:reader"}
  - is: Kustomization.kustomize.toolkit.fluxcd.io prunes
    finalizers: [finalizers.fluxcd.io]
    spec: {prune: true}
    status: &inventory
      inventory:
        entries:
          - {id: _prod__Namespace, v: v1}
          - {id: shop_archive__PersistentVolumeClaim, v: v1}
          - {id: _acme__reader_rbac.authorization.k8s.io_ClusterRole, v: v1}
  - {is: Kustomization.kustomize.toolkit.fluxcd.io leaves, finalizers: [finalizers.fluxcd.io], spec: {prune: false}, status: *inventory}
  - {is: Kustomization.kustomize.toolkit.fluxcd.io insists, finalizers: [finalizers.fluxcd.io], spec: {prune: false, deletionPolicy: Delete}, status: *inventory}
  - {is: Kustomization.kustomize.toolkit.fluxcd.io orphans, finalizers: [finalizers.fluxcd.io], spec: {prune: true, deletionPolicy: Orphan}, status: *inventory}
  - {is: Kustomization.kustomize.toolkit.fluxcd.io suspended, finalizers: [finalizers.fluxcd.io], spec: {prune: true, suspend: true}, status: *inventory}
  - {is: Kustomization.kustomize.toolkit.fluxcd.io remote, finalizers: [finalizers.fluxcd.io], spec: {prune: true, kubeConfig: {secretRef: {name: edge}}}, status: *inventory}
  - {is: Deployment flux-system/sets-operator}
  - {is: ResourceSet.sets.test uncatalogued, finalizers: [sets.test/finalizer], status: *inventory}
expect:
  resourceset uncatalogued --forecast: 0 hang, 0 later, 2 destroyed, 1 waves
  kustomization prunes --forecast: 0 hang, 0 later, 1 destroyed, 1 waves
  kustomization insists --forecast --exit-code: exit 3
  kustomization leaves orphans suspended --forecast --exit-code: 0 hang, 0 later, 0 destroyed, 1 waves
  kustomization remote --forecast: 0 hang, 0 later, 0 destroyed, 1 waves
says: ["clusterrole/acme:reader", "'path': '/spec/suspend', 'value': true"]
never: [external resource]
