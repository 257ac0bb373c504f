# Source: https://github.com/gardener/gardener/issues/8864
# Cause: The ManagedResource waits for a Deployment that it applied (no ownerReference), on which someone once put a finalizer by hand that nothing removes.
# Fix: Remove the stray finalizer from the Deployment kube-system/metrics-proxy and leave the ManagedResource's own alone.
# Verdict: stuck
objects:
  - {is: Node worker}
  - {is: Deployment garden/gardener-resource-manager}
  - is: Pod garden/gardener-resource-manager-5f7c8-k2p6n
    node: worker
    labels: {app: gardener-resource-manager}
    spec: {serviceAccountName: gardener-resource-manager}
    log: |
      2026-01-01T02:59:40Z {"level":"info","msg":"Finished to reconcile ManagedResource","controller":"managedresource","namespace":"garden","name":"vpa"}
      2026-01-01T02:59:55Z {"level":"info","msg":"Started deleting resources created by ManagedResource","controller":"managedresource","namespace":"garden","name":"system-addons"}
      2026-01-01T02:59:55Z {"level":"info","msg":"Deletion is still pending","controller":"managedresource","namespace":"garden","name":"system-addons","err":"Could not clean all old resources: 1 error occurred: deletion of old resource \"apps/v1/Deployment/kube-system/metrics-proxy\" is still pending"}
  - is: ManagedResource.resources.gardener.cloud garden/system-addons
    deleted: 2h
    finalizers: [resources.gardener.cloud/gardener-resource-manager]
    writes:
      - {by: gardener-resource-manager, at: 700h ago, finalizers: [resources.gardener.cloud/gardener-resource-manager]}
      - {by: gardener-resource-manager, at: 2h ago, status: [conditions, resources]}
    spec: {secretRefs: [{name: managedresource-system-addons}]}
    status:
      conditions:
        - {type: ResourcesApplied, status: Progressing, reason: DeletionPending, lastTransitionTime: 2h ago, message: 'Could not clean all old resources: 1 error occurred: deletion of old resource "apps/v1/Deployment/kube-system/metrics-proxy" is still pending'}
        - {type: ResourcesHealthy, status: "False", reason: DeletionPending, lastTransitionTime: 2h ago, message: The resources are currently being deleted.}
      resources:
        - {apiVersion: v1, kind: ServiceAccount, namespace: kube-system, name: metrics-proxy}
        - {apiVersion: apps/v1, kind: Deployment, namespace: kube-system, name: metrics-proxy}
  - {is: Secret garden/managedresource-system-addons}
  - is: Deployment kube-system/metrics-proxy
    deleted: 2h
    finalizers: [acme.test/keep]
    labels: {resources.gardener.cloud/managed-by: gardener}
    annotations: {resources.gardener.cloud/origin: garden/system-addons}
    writes:
      - {by: kubectl-edit, at: 400h ago, finalizers: [acme.test/keep]}
  - {is: ManagedResource.resources.gardener.cloud garden/vpa, finalizers: [resources.gardener.cloud/gardener-resource-manager], status: {conditions: [{type: ResourcesApplied, status: "True", reason: ApplySucceeded}]}}
expect:
  managedresource system-addons -n garden: stuck; remove-finalizer metrics-proxy [leak]
says: [metrics-proxy, acme.test/keep]
