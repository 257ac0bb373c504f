objects:
  - {is: ConfigMap held, deleted: 20m, finalizers: [example.com/export]}
  # It is tracked by its label, and the annotation is left from another time.
  - {is: PersistentVolumeClaim orders, disk: Delete, labels: {app.kubernetes.io/instance: shop}, annotations: {argocd.argoproj.io/tracking-id: "old:/PersistentVolumeClaim:shop/orders"}}
  - is: Application.argoproj.io argocd/shop
    deleted: 20m
    finalizers: [resources-finalizer.argocd.argoproj.io]
    status: {resources: [{kind: ConfigMap, namespace: shop, name: held, syncWave: 5}, {kind: PersistentVolumeClaim, namespace: shop, name: orders}]}
expect:
  cm held: stuck; remove-finalizer held [leak,data-loss]
