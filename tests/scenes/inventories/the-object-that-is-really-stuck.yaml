objects:
  - {is: Deployment argocd/argocd-application-controller}
  - {is: Deployment flux-system/kustomize-controller}
  - {is: ConfigMap part-$n, copies: 12}
  - {is: ConfigMap held, deleted: 3h, finalizers: [example.com/export]}
  - {is: ConfigMap flux-held, deleted: 20m, finalizers: [example.com/export]}
  - {is: PersistentVolumeClaim orders, disk: Delete}
  - is: Application.argoproj.io argocd/shop
    deleted: 20m
    finalizers: [resources-finalizer.argocd.argoproj.io]
    spec: {destination: {name: in-cluster}}
    status:
      resources:
        - {kind: ConfigMap, namespace: shop, name: part-1}
        - {kind: ConfigMap, namespace: shop, name: part-2}
        - {kind: ConfigMap, namespace: shop, name: part-3}
        - {kind: ConfigMap, namespace: shop, name: part-4}
        - {kind: ConfigMap, namespace: shop, name: part-5}
        - {kind: ConfigMap, namespace: shop, name: part-6}
        - {kind: ConfigMap, namespace: shop, name: part-7}
        - {kind: ConfigMap, namespace: shop, name: part-8}
        - {kind: ConfigMap, namespace: shop, name: gone}
        - {kind: ConfigMap, namespace: shop, name: held}
        - {kind: PersistentVolumeClaim, namespace: shop, name: orders}
  - is: Kustomization.kustomize.toolkit.fluxcd.io apps
    deleted: 20m
    finalizers: [finalizers.fluxcd.io]
    spec: {deletionPolicy: WaitForTermination}
    status: {inventory: {entries: [{id: shop_flux-held__ConfigMap, v: v1}]}}
expect:
  # Argo CD goes on to the claim once this is out of its way, whichever of the two was asked about.
  application shop -n argocd: stuck; remove-finalizer held [leak,data-loss]
  cm held: stuck; remove-finalizer held [leak,data-loss]
  kustomization apps: stuck; remove-finalizer flux-held [leak]
headline: [it waits for configmap/held, it waits for configmap/flux-held]
