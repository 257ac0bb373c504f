objects:
  - {is: Cluster.cluster.x-k8s.io edge, deleted: 1h, finalizers: [fleet.addons.cluster.x-k8s.io], writes: [{by: unknown, at: 30h ago, finalizers: [fleet.addons.cluster.x-k8s.io]}]}
  - {is: Deployment capi-system/capi-controller-manager, labels: {cluster.x-k8s.io/provider: cluster-api}}
  - {is: Deployment caapf-system/caapf-controller-manager, labels: {cluster.x-k8s.io/provider: addon-fleet}}
  - is: Pod caapf-system/caapf-controller-manager-1
    node: worker
    labels: {app: caapf-controller-manager}
    log: |
      2026-01-01T02:58:00Z WARN reconciling object{object.ref=Cluster.v1beta1.cluster.x-k8s.io/edge.shop}: ApiError: User "system:serviceaccount:caapf-system:caapf" cannot patch resource "namespaces" in API group "" in the namespace "shop"
denied:
  - {user: "system:serviceaccount:caapf-system:caapf", verbs: [patch], resources: [namespaces]}
expect:
  cluster edge: stuck; remove-finalizer edge [leak]
says: [deployment/caapf-controller-manager, may not patch namespaces]
