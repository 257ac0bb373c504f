objects:
  - {is: ApplicationSet.argoproj.io argocd/another}
  - is: Application.argoproj.io argocd/shop
    deleted: 1m
    finalizers: [resources-finalizer.argocd.argoproj.io]
    metadata: {ownerReferences: [{apiVersion: argoproj.io/v1, kind: ApplicationSet, name: teams, uid: gone}]}
    status: {resources: [{kind: PersistentVolumeClaim, namespace: shop, name: orders}]}
  - {is: PersistentVolumeClaim orders, disk: Delete}
  - {is: Kustomization.kustomize.toolkit.fluxcd.io another}
  - {is: Namespace prod, deleted: 1m, labels: {kustomize.toolkit.fluxcd.io/name: apps}}
  - {is: PersistentVolumeClaim prod/carts, disk: Delete}
  - {is: PersistentVolumeClaim spared, disk: Delete, labels: {kustomize.toolkit.fluxcd.io/name: apps}}
expect:
  applicationset teams -n argocd --rescue: progressing; retain pv-orders []
  kustomization apps --rescue: progressing; retain pv-carts []
  kustomization typo --rescue: exit 1
says: [application/shop -n argocd --rescue, namespace/prod --rescue]
