objects:
  - {is: Deployment argocd/argocd-application-controller}
  - {is: ApplicationSet.argoproj.io argocd/teams}
  - is: Application.argoproj.io argocd/root
    owners: [ApplicationSet.argoproj.io argocd/teams]
    finalizers: [resources-finalizer.argocd.argoproj.io/background]
    spec: {destination: {name: in-cluster}}
    status: {resources: [{group: argoproj.io, kind: Application, namespace: argocd, name: shop}]}
  - is: Application.argoproj.io argocd/shop
    finalizers: [resources-finalizer.argocd.argoproj.io]
    spec: {destination: {name: in-cluster}}
    status: {resources: [{kind: Namespace, name: shop}]}
  - {is: PersistentVolumeClaim orders, disk: Delete}
expect:
  applicationset teams -n argocd --forecast: 0 hang, 0 later, 1 destroyed, 1 waves
says: [--cascade=orphan]
