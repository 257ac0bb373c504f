# Source: https://github.com/argoproj/argo-cd/issues/17894
# Cause: The namespace was deleted during a sync that can never finish, and Argo CD does not finalize an Application while its operation runs.
# Fix: Terminate the running sync with `argocd app terminate-op`, and Argo CD then releases the Application.
# Verdict: stuck
fault: a wait that cannot end is called protection
objects:
  - {is: Node worker}
  - {is: StatefulSet argocd/argocd-application-controller, spec: {replicas: 1, selector: {matchLabels: {app: argocd-application-controller}}}, status: {replicas: 1, readyReplicas: 1}}
  - is: Pod argocd/argocd-application-controller-0
    node: worker
    labels: {app: argocd-application-controller}
    owners: [StatefulSet argocd/argocd-application-controller]
    spec: {serviceAccountName: argocd-application-controller}
    log: |
      2026-01-01T02:57:10Z level=info msg="Reconciliation completed" application=argocd/platform time_ms=84
      2026-01-01T02:58:20Z level=info msg="Resuming in-progress operation. phase: Running, message: waiting for healthy state of apps/StatefulSet/db" application=preview-12/stack
      2026-01-01T02:58:20Z level=info msg="sync/terminate complete" application=preview-12/stack duration=41ms
      2026-01-01T02:58:20Z level=info msg="No operation updates necessary to 'preview-12/stack'. Skipping patch" application=preview-12/stack
  - {is: Deployment argocd/argocd-server}
  - {is: Pod argocd/argocd-server-69b5-v7c, node: worker, labels: {app: argocd-server}}
  - {is: AppProject.argoproj.io argocd/previews, spec: {sourceNamespaces: ["preview-*"]}}
  - is: Namespace preview-12
    deleted: 3h
    spec: {finalizers: [kubernetes]}
    status:
      phase: Terminating
      conditions:
        - {type: NamespaceContentRemaining, status: "True", reason: SomeResourcesRemain, message: "Some resources are remaining: applications.argoproj.io has 1 resource instances"}
        - {type: NamespaceFinalizersRemaining, status: "True", reason: SomeFinalizersRemain, message: "Some content in the namespace has finalizers remaining: resources-finalizer.argocd.argoproj.io in 1 resource instances"}
  - is: Application.argoproj.io preview-12/stack
    deleted: 3h
    finalizers: [resources-finalizer.argocd.argoproj.io]
    operation: {initiatedBy: {automated: true}, sync: {revision: 4be1c07, prune: true}}
    spec: {project: previews, destination: {name: in-cluster, namespace: preview-12}, source: {repoURL: "https://git.acme.test/shop.git", path: stack}}
    status:
      health: {status: Missing}
      sync: {status: OutOfSync}
      operationState: {phase: Running, message: waiting for healthy state of apps/StatefulSet/db, startedAt: 182m ago}
  - {is: Application.argoproj.io argocd/platform, finalizers: [resources-finalizer.argocd.argoproj.io], status: {health: {status: Healthy}, sync: {status: Synced}}}
expect:
  namespace preview-12: stuck; remove-finalizer stack [leak,interrupt]
says: [stack, waiting for healthy state of apps/StatefulSet/db]
