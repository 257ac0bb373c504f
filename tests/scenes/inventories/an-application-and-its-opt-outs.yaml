objects:
  - {is: Deployment argocd/argocd-application-controller}
  - is: Application.argoproj.io argocd/shop
    finalizers: [resources-finalizer.argocd.argoproj.io]
    spec: {destination: {server: "https://kubernetes.default.svc"}}
    status:
      resources:
        - {kind: PersistentVolumeClaim, namespace: shop, name: orders}
        - {kind: PersistentVolumeClaim, namespace: shop, name: archive}
        - {kind: PersistentVolumeClaim, namespace: shop, name: charts}
        - {kind: PersistentVolumeClaim, namespace: shop, name: moved}
        - {kind: ConfigMap, namespace: shop, name: never-made}
        - {group: apiextensions.k8s.io, kind: CustomResourceDefinition, name: buckets.acme.test}
        - {group: argoproj.io, kind: Application, namespace: argocd, name: shop}
  - is: Application.argoproj.io argocd/loose
    spec: {destination: {name: in-cluster}}
    status: {resources: [{kind: PersistentVolumeClaim, namespace: shop, name: moved}]}
  - {is: PersistentVolumeClaim orders, disk: Delete}
  - {is: PersistentVolumeClaim archive, disk: Delete, annotations: {argocd.argoproj.io/sync-options: "Prune=false, Delete=false"}}
  - {is: PersistentVolumeClaim charts, disk: Delete, annotations: {helm.sh/resource-policy: keep}}
  - {is: PersistentVolumeClaim moved, disk: Delete, annotations: {argocd.argoproj.io/tracking-id: "loose:/PersistentVolumeClaim:shop/moved"}}
  - {is: CustomResourceDefinition buckets.acme.test, defines: Bucket}
expect:
  application shop -n argocd --forecast: 0 hang, 0 later, 1 destroyed, 1 waves
  application shop -n argocd --forecast --exit-code: exit 3
  application loose -n argocd --forecast --exit-code: 0 hang, 0 later, 0 destroyed, 1 waves
says: [would destroy 1 disk, keep what it deployed, "'op': 'remove', 'path': '/metadata/finalizers/0'", destroys no disk]
