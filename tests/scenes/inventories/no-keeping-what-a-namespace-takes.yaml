objects:
  - {is: Deployment argocd/argocd-application-controller}
  - is: Application.argoproj.io shop
    finalizers: [resources-finalizer.argocd.argoproj.io]
    status: {resources: [{kind: PersistentVolumeClaim, name: orders}]}
  - {is: PersistentVolumeClaim orders, disk: Delete}
expect:
  ns shop --forecast: 0 hang, 0 later, 1 destroyed, 1 waves
  application/shop pvc/orders --forecast: 0 hang, 0 later, 1 destroyed, 2 waves
never: [keep what it deployed]
