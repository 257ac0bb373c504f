objects:
  - {is: Deployment argocd/argocd-application-controller}
  - is: Application.argoproj.io argocd/edge
    finalizers: [resources-finalizer.argocd.argoproj.io]
    spec: {destination: {name: edge-7}}
    status: {resources: [{kind: PersistentVolumeClaim, namespace: shop, name: namesake}]}
  - is: Application.argoproj.io argocd/aliased
    finalizers: [resources-finalizer.argocd.argoproj.io]
    spec: {destination: {name: prod}}
    status: {resources: [{kind: PersistentVolumeClaim, namespace: shop, name: orders}]}
  - {is: PersistentVolumeClaim namesake, disk: Delete}
  - {is: PersistentVolumeClaim orders, disk: Delete, annotations: {argocd.argoproj.io/tracking-id: "aliased:/PersistentVolumeClaim:shop/orders"}}
expect:
  application edge -n argocd --forecast: 0 hang, 0 later, 0 destroyed, 1 waves
  application edge -n argocd --forecast --exit-code: exit 3
  application aliased -n argocd --forecast: 0 hang, 0 later, 1 destroyed, 1 waves
  application edge -n argocd --rescue: not-deleting
says: [another cluster is not known]
never: [destroys no disk, would not hang, namesake]
