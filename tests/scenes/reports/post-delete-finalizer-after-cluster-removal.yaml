# Source: https://github.com/argoproj/argo-cd/issues/19571
# Cause: The target cluster was removed first, and for that case Argo CD drops its other finalizers but forgets the post-delete cleanup one.
# Fix: Confirm that the cluster is retired, then remove the one finalizer that is left.
# Verdict: stuck
objects:
  - {is: Node worker}
  - {is: StatefulSet argocd/argocd-application-controller, spec: {replicas: 1, selector: {matchLabels: {app: argocd-application-controller}}}, status: {replicas: 1, readyReplicas: 1}}
  - is: Pod argocd/argocd-application-controller-0
    node: worker
    labels: {app: argocd-application-controller}
    owners: [StatefulSet argocd/argocd-application-controller]
    spec: {serviceAccountName: argocd-application-controller}
    log: |
      2026-01-01T02:57:02Z level=info msg="Refreshing app status (comparison expired, requesting refresh)" application=argocd/metrics-west
      2026-01-01T02:57:03Z level=info msg="Reconciliation completed" application=argocd/metrics-west time_ms=112
      2026-01-01T02:58:11Z level=warning msg="Unable to validate destination of the Application being deleted: unable to find destination server: there are no clusters with this name: edge-east" application=argocd/metrics-east
      2026-01-01T02:58:11Z level=info msg="Resource entries removed from undefined cluster" application=argocd/metrics-east
  - {is: Deployment argocd/argocd-repo-server}
  - {is: Pod argocd/argocd-repo-server-7c9d-g3l, node: worker, labels: {app: argocd-repo-server}}
  - {is: AppProject.argoproj.io argocd/default}
  - {is: Secret argocd/cluster-edge-west, labels: {argocd.argoproj.io/secret-type: cluster}}
  - is: Application.argoproj.io argocd/metrics-east
    deleted: 26h
    finalizers: [post-delete-finalizer.argocd.argoproj.io/cleanup]
    writes:
      - {by: argocd-application-controller, at: 26h ago, finalizers: [post-delete-finalizer.argocd.argoproj.io/cleanup]}
    spec: {project: default, destination: {name: edge-east, namespace: metrics}, source: {repoURL: "https://git.acme.test/charts.git", path: metrics}}
    status:
      health: {status: Unknown}
      sync: {status: Unknown}
      conditions: [{type: InvalidSpecError, message: "unable to find destination server: there are no clusters with this name: edge-east", lastTransitionTime: 27h ago}]
  - is: Application.argoproj.io argocd/metrics-west
    finalizers: [resources-finalizer.argocd.argoproj.io, post-delete-finalizer.argocd.argoproj.io, post-delete-finalizer.argocd.argoproj.io/cleanup]
    spec: {project: default, destination: {name: edge-west, namespace: metrics}}
    status: {health: {status: Healthy}, sync: {status: Synced}}
expect:
  application metrics-east -n argocd: stuck; remove-finalizer metrics-east [leak]
says: [post-delete-finalizer.argocd.argoproj.io/cleanup, there are no clusters with this name]
