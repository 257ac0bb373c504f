# Source: https://github.com/kubevela/kubevela/issues/5191
# Cause: The Application delivered resources to several clusters, and the hub has lost its connection to one of them, so it cannot clean up there.
# Fix: Restore the connection to edge-2 (192.0.2.41:6443), or detach that cluster if it is gone for good; removing the finalizer leaves the ResourceTracker and the remote workloads behind.
# Verdict: stuck
objects:
  - {is: Node worker}
  - {is: Deployment vela-system/kubevela-vela-core}
  - {is: Deployment vela-system/kubevela-cluster-gateway}
  - {is: Pod vela-system/kubevela-cluster-gateway-5f7c9-hh4tz, node: worker, labels: {app: kubevela-cluster-gateway}}
  - is: Pod vela-system/kubevela-vela-core-79d6b-w8k5n
    node: worker
    labels: {app: kubevela-vela-core}
    spec: {serviceAccountName: kubevela-vela-core}
    log: |
      2026-01-01T02:53:50Z I0101 02:53:50.118204 1 application_controller.go:128] "Start reconcile application" application="shop/storefront" controller="application"
      2026-01-01T02:54:22Z I0101 02:54:22.407731 1 application_controller.go:129] "End reconcile application" application="shop/storefront" controller="application"
      2026-01-01T02:58:03Z I0101 02:58:03.902116 1 application_controller.go:128] "Start reconcile application" application="shop/docs" controller="application"
  - {is: Secret vela-system/edge-1, labels: {cluster.core.oam.dev/cluster-credential-type: X509Certificate, tier: edge}}
  - {is: Secret vela-system/edge-2, labels: {cluster.core.oam.dev/cluster-credential-type: X509Certificate, tier: edge}}
  - is: Application.core.oam.dev storefront
    deleted: 3h
    finalizers: [app.oam.dev/resource-tracker-finalizer]
    spec: {components: [{name: web, type: webservice}], policies: [{name: edges, type: topology, properties: {clusterLabelSelector: {tier: edge}}}]}
    status: {status: deleting, services: [{name: web, cluster: edge-1, healthy: true}, {name: web, cluster: edge-2, healthy: true}]}
    events:
      - {reason: FailedGC, type: Warning, from: Application, count: 31, at: 6m ago, message: 'failed to sweep resourcetrackers to be deleted: failed to get resource Deployment web (Cluster: edge-2, Namespace: shop): dial tcp 192.0.2.41:6443: connect: connection timed out'}
  - is: ResourceTracker.core.oam.dev /storefront-v1-shop
    deleted: 3h
    finalizers: [resourcetracker.core.oam.dev/finalizer]
    labels: {app.oam.dev/name: storefront, app.oam.dev/namespace: shop, app.oam.dev/uid: application-storefront}
    spec:
      type: versioned
      managedResources:
        - {apiVersion: apps/v1, kind: Deployment, name: web, namespace: shop, cluster: edge-1, component: web}
        - {apiVersion: apps/v1, kind: Deployment, name: web, namespace: shop, cluster: edge-2, component: web}
  - {is: Application.core.oam.dev docs, finalizers: [app.oam.dev/resource-tracker-finalizer], status: {status: running}}
expect:
  application.core.oam.dev storefront: stuck; remove-finalizer storefront-v1-shop [leak]; remove-finalizer storefront [leak]
says: [edge-2, connection timed out]
