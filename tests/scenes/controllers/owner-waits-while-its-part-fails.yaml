# Both controllers write as `manager`.
objects:
  - {is: Node worker}
  - {is: Deployment capi-system/capi-controller-manager}
  - is: Pod capi-system/capi-controller-manager-1
    node: worker
    labels: {app: capi-controller-manager}
    log: |
      2026-01-01T02:59:00Z I0101 02:59:00.000000 1 cluster_controller.go:420] "Waiting for the infrastructure to be deleted" Cluster="shop/edge"
  - {is: Deployment capo-system/capo-controller-manager, spec: {template: {spec: {serviceAccountName: capo}}}}
  - is: Pod capo-system/capo-controller-manager-1
    node: worker
    labels: {app: capo-controller-manager}
    spec: {serviceAccountName: capo}
    log: |
      2026-01-01T02:59:10Z E0101 02:59:10.000000 1 controller.go:316] "Reconciler error" err="failed to delete router: 409 RouterInUse: the router still has ports" OpenStackCluster="shop/edge"
  - is: ClusterRole.rbac.authorization.k8s.io /capo
    rules: [{apiGroups: [infrastructure.cluster.x-k8s.io], resources: [openstackclusters, openstackclusters/status], verbs: [get, list, watch, patch, update]}]
  - is: ClusterRoleBinding.rbac.authorization.k8s.io /capo
    roleRef: {kind: ClusterRole, name: capo}
    subjects: [{kind: ServiceAccount, namespace: capo-system, name: capo}]
  - is: Cluster.cluster.x-k8s.io edge
    deleted: 2h
    finalizers: [cluster.cluster.x-k8s.io]
    writes: [{by: manager, at: 40h ago, finalizers: [cluster.cluster.x-k8s.io]}]
    spec: {infrastructureRef: {apiVersion: infrastructure.cluster.x-k8s.io/v1, kind: OpenStackCluster, name: edge}}
  - is: OpenStackCluster.infrastructure.cluster.x-k8s.io edge
    deleted: 110m
    finalizers: [openstackcluster.infrastructure.cluster.x-k8s.io]
    owners: [Cluster.cluster.x-k8s.io edge]
    writes: [{by: manager, at: 40h ago, finalizers: [openstackcluster.infrastructure.cluster.x-k8s.io]}]
expect:
  cluster edge: stuck; remove-finalizer edge [leak]
headline: [capo-controller-manager, RouterInUse]
