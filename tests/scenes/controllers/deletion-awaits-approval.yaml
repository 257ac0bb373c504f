objects:
  - {is: Node worker}
  - {is: StatefulSet argocd/argocd-application-controller, spec: {replicas: 1, selector: {matchLabels: {app: argocd}}}, status: {readyReplicas: 1}}
  - is: Pod argocd/argocd-application-controller-0
    node: worker
    labels: {app: argocd}
    log: |
      2026-01-01T02:59:30Z {"application":"argocd/store","level":"info","msg":"Resource /PersistentVolumeClaim/data requires manual confirmation to delete","project":"default"}
  - {is: ServiceAccount argocd/default}
  - {is: AppProject.argoproj.io argocd/default}
  - {is: PersistentVolumeClaim data, disk: Retain, annotations: {argocd.argoproj.io/sync-options: Delete=confirm}}
  - is: Application.argoproj.io argocd/store
    deleted: 2m
    finalizers: [resources-finalizer.argocd.argoproj.io]
    spec: {project: default}
    status: {resources: [{version: v1, kind: PersistentVolumeClaim, namespace: shop, name: data, requiresDeletionConfirmation: true}]}
expect:
  application store -n argocd: protected; remove-finalizer store [leak,interrupt]
headline: [requires manual confirmation]
says: [argocd.argoproj.io/deletion-approved]
never: [serviceaccount/default, Waiting is the best fix]
