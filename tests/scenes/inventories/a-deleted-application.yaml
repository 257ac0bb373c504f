objects:
  - {is: Deployment argocd/argocd-application-controller, replicas: 0}
  - is: Application.argoproj.io argocd/shop
    deleted: 20m
    finalizers: [resources-finalizer.argocd.argoproj.io]
    spec: {destination: {name: in-cluster}}
    status: {resources: [{kind: PersistentVolumeClaim, namespace: shop, name: orders}, {kind: ConfigMap, namespace: shop, name: settings}]}
  - {is: PersistentVolumeClaim orders, disk: Delete}
  - {is: ConfigMap settings}
expect:
  application shop -n argocd: stuck; remove-finalizer shop [leak]
  application shop -n argocd --repair: stuck; start-controller argocd-application-controller [cluster-wide,data-loss]
  application shop -n argocd --rescue: progressing; retain pv-orders []; save shop []
  pvc orders --rescue: progressing; retain pv-orders []
says: [the disk of pvc/orders, is being deleted, and takes it along]
