# Source: https://github.com/kubernetes-retired/service-catalog/issues/2132
# Cause: The instance waits for its binding, and the broker refuses to unbind because it needs asynchronous binding operations, which this Service Catalog does not have switched on.
# Fix: Turn on the AsyncBindingOperations feature gate of the controller manager, so that the binding and then the instance go; stripping the instance's finalizer leaks the bucket.
# Verdict: stuck
objects:
  - {is: Node worker}
  - {is: Deployment catalog/catalog-catalog-controller-manager}
  - is: Pod catalog/catalog-catalog-controller-manager-69c8d-f4w7n
    node: worker
    labels: {app: catalog-catalog-controller-manager}
    spec: {serviceAccountName: service-catalog-controller-manager}
    log: |
      2026-01-01T02:50:02Z I0101 02:50:02.310442 1 controller_clusterservicebroker.go:196] ClusterServiceBroker "cloud-broker": Successfully fetched 9 catalog entries
      2026-01-01T02:55:14Z I0101 02:55:14.771903 1 controller.go:302] Error syncing ServiceBinding shop/uploads-writer: Error unbinding from ServiceInstance "shop/uploads" of ClusterServiceClass (K8S: "class-0001" ExternalName: "cloud-storage") at ClusterServiceBroker "cloud-broker": Status: 422; ErrorMessage: <nil>; Description: This request requires client support for asynchronous service operations.; ResponseError: <nil>
      2026-01-01T02:56:40Z I0101 02:56:40.052617 1 controller.go:302] Error syncing ServiceInstance shop/uploads: All associated ServiceBindings must be removed before this ServiceInstance can be deleted
  - {is: ClusterServiceBroker.servicecatalog.k8s.io /cloud-broker, spec: {url: "https://broker.acme.test"}, status: {conditions: [{type: Ready, status: "True", reason: FetchedCatalog}]}}
  - is: ServiceInstance.servicecatalog.k8s.io uploads
    deleted: 47m
    finalizers: [kubernetes-incubator/service-catalog]
    spec: {clusterServiceClassExternalName: cloud-storage, clusterServicePlanExternalName: beta}
    status:
      deprovisionStatus: Required
      conditions: [{type: Ready, status: "False", reason: DeprovisionBlockedByExistingCredentials, message: All associated ServiceBindings must be removed before this ServiceInstance can be deleted, lastTransitionTime: 47m ago}]
  - is: ServiceBinding.servicecatalog.k8s.io uploads-writer
    deleted: 49m
    finalizers: [kubernetes-incubator/service-catalog]
    spec: {instanceRef: {name: uploads}, secretName: uploads-writer}
    status:
      unbindStatus: Required
      asyncOpInProgress: false
      conditions:
        - {type: Ready, status: Unknown, reason: UnbindCallFailed, lastTransitionTime: 5h ago, message: 'Error unbinding from ServiceInstance "shop/uploads" of ClusterServiceClass (K8S: "class-0001" ExternalName: "cloud-storage") at ClusterServiceBroker "cloud-broker": Status: 422; ErrorMessage: <nil>; Description: This request requires client support for asynchronous service operations.; ResponseError: <nil>'}
  - {is: ServiceInstance.servicecatalog.k8s.io topics, finalizers: [kubernetes-incubator/service-catalog], status: {conditions: [{type: Ready, status: "True", reason: ProvisionedSuccessfully}]}}
expect:
  serviceinstance uploads: stuck; remove-finalizer uploads-writer [leak]
says: [uploads-writer, requires client support for asynchronous]
