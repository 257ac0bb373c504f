objects:
  - is: ApplicationSet.argoproj.io apps
    deleted: 20m
    finalizers: [resources-finalizer.argocd.argoproj.io]
    spec: {syncPolicy: {applicationsSync: create-update}}
  - {is: Application.argoproj.io shop, owners: [ApplicationSet.argoproj.io apps]}
  - {is: VMSingle.operator.victoriametrics.com metrics, deleted: 20m, finalizers: [apps.victoriametrics.com/finalizer]}
  - {is: PersistentVolumeClaim metrics, disk: Delete, owners: [VMSingle.operator.victoriametrics.com metrics]}
expect:
  applicationset apps: stuck; remove-finalizer apps [leak,data-loss]
  vmsingle metrics: stuck; remove-finalizer metrics [leak,data-loss]
