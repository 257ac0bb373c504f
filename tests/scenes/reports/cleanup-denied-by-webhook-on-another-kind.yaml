# Source: https://github.com/rancher/turtles/issues/1572
# Cause: The Fleet add-on provider's cleanup edits the cluster's Namespace, which has pod security labels, and Rancher's namespace webhook refuses because the provider's service account lacks the updatepsa right.
# Fix: Grant caapf-controller-manager the verb updatepsa on projects.management.cattle.io and let it retry; do not remove Rancher's webhook.
# Verdict: stuck
objects:
  - {is: Node worker}
  - {is: Namespace shop, labels: {pod-security.kubernetes.io/enforce: restricted}, annotations: {field.cattle.io/allow-fleetworkspace-creation-for-existing-namespace: "true"}}
  - {is: Deployment capi-system/capi-controller-manager, labels: {cluster.x-k8s.io/provider: cluster-api}}
  - is: Pod capi-system/capi-controller-manager-6b8f7c9d5-d4k7r
    node: worker
    labels: {app: capi-controller-manager}
    log: |
      2026-01-01T01:46:10Z I0101 01:46:10.402 1 cluster_controller.go:412] "Cluster still has descendants - need to requeue" controller="cluster" Cluster="shop/edge"
  - {is: Deployment rancher-turtles-system/caapf-controller-manager, labels: {cluster.x-k8s.io/provider: addon-fleet}}
  - is: Pod rancher-turtles-system/caapf-controller-manager-5f9c8d7b6-b2w6n
    node: worker
    labels: {app: caapf-controller-manager}
    spec: {serviceAccountName: caapf-controller-manager}
    log: |
      2026-01-01T02:57:40Z INFO update_watches: controller::controllers::addon_config: Reconciling dynamic watches name="fleet-addon-config"
      2026-01-01T02:58:26Z WARN reconciling object: controller::controller: reconcile failed: FinalizerError(CleanupFailed(FleetError(BundleNsMappingDelete(Api(ErrorResponse { status: "Failure", message: "admission webhook \"rancher.cattle.io.namespaces\" denied the request: Unauthorized", reason: "Unauthorized", code: 403 }))))) object.ref=Cluster.v1beta1.cluster.x-k8s.io/edge.shop object.reason=error policy requested retry
      2026-01-01T02:58:56Z ERROR reconciling object:reconcile: controller::controllers::controller: error=Finalizer Error: failed to clean up object: Fleet error: BundleNamespaceMapping delete error: ApiError: admission webhook "rancher.cattle.io.namespaces" denied the request: Unauthorized object.ref=Cluster.v1beta1.cluster.x-k8s.io/edge.shop name="edge" namespace="shop"
  - {is: Deployment cattle-fleet-system/fleet-controller}
  - {is: Pod cattle-fleet-system/fleet-controller-84d7c6b5f9-s9q3x, node: worker, labels: {app: fleet-controller}}
  - {is: Deployment cattle-system/rancher-webhook}
  - {is: Pod cattle-system/rancher-webhook-7d5b9c8f6-l3m8c, node: worker, labels: {app: rancher-webhook}}
  - {is: Service cattle-system/rancher-webhook, spec: {selector: {app: rancher-webhook}, ports: [{port: 443, targetPort: 9443}]}}
  - {is: EndpointSlice cattle-system/rancher-webhook-k5t7p, labels: {kubernetes.io/service-name: rancher-webhook}, addressType: IPv4, endpoints: [{addresses: [10.42.0.31], conditions: {ready: true}}]}
  - is: ValidatingWebhookConfiguration rancher.cattle.io
    webhooks:
      - name: rancher.cattle.io.namespaces
        failurePolicy: Fail
        clientConfig: {service: {namespace: cattle-system, name: rancher-webhook, path: /v1/webhook/validation/namespaces}}
        rules: [{apiGroups: [""], apiVersions: [v1], operations: [UPDATE], resources: [namespaces]}]
  - is: Cluster.cluster.x-k8s.io edge
    deleted: 80m
    finalizers: [fleet.addons.cluster.x-k8s.io]
    labels: {cluster-api.cattle.io/rancher-auto-import: "true"}
    status: {phase: Deleting}
denied:
  - {user: "system:serviceaccount:rancher-turtles-system:caapf-controller-manager", verbs: [updatepsa], resources: [projects.management.cattle.io]}
expect:
  cluster.cluster.x-k8s.io edge: stuck; remove-finalizer edge [leak]
says: [caapf-controller-manager, rancher.cattle.io.namespaces]
