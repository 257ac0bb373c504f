# Source: https://github.com/operator-framework/operator-controller/issues/1437
# Cause: The API server's cache for the type is still starting, so the CRD finalizer cannot list instances yet and backs off.
# Fix: Wait a few minutes for the retry, and do not remove the finalizer.
# Verdict: progressing
types: [{apiVersion: olm.acme.test/v1, kind: Sample, plural: samples, namespaced: true}]
objects:
  - {is: Node worker}
  - {is: Deployment olmv1-system/operator-controller-controller-manager}
  - is: Pod olmv1-system/operator-controller-controller-manager-5d8b-n4x
    node: worker
    labels: {app: operator-controller-controller-manager}
    spec: {serviceAccountName: operator-controller-controller-manager}
    log: |
      2026-01-01T02:57:31Z I0101 02:57:31.402118 1 clusterextension_controller.go:104] "reconcile starting" ClusterExtension="sample"
      2026-01-01T02:57:36Z I0101 02:57:36.910442 1 clusterextension_controller.go:142] "reconcile ending" ClusterExtension="sample"
      2026-01-01T02:58:00Z I0101 02:58:00.114003 1 clusterextension_controller.go:195] "handling finalizers" ClusterExtension="sample"
  - is: CustomResourceDefinition samples.olm.acme.test
    defines: Sample
    deleted: 2m
    finalizers: [customresourcecleanup.apiextensions.k8s.io]
    labels: {olm.operatorframework.io/owner-kind: ClusterExtension, olm.operatorframework.io/owner-name: sample}
    status:
      conditions:
        - {type: NamesAccepted, status: "True", reason: NoConflicts, message: no conflicts found, lastTransitionTime: 3m ago}
        - {type: Established, status: "True", reason: InitialNamesAccepted, message: the initial names have been accepted, lastTransitionTime: 3m ago}
        - {type: Terminating, status: "True", reason: InstanceDeletionFailed, message: "could not list instances: storage is (re)initializing", lastTransitionTime: 2m ago}
  - {is: ClusterCatalog.olm.operatorframework.io /main, finalizers: [olm.operatorframework.io/delete-server-cache]}
expect:
  customresourcedefinition samples.olm.acme.test: progressing; remove-finalizer samples.olm.acme.test [interrupt]
says: ["storage is (re)initializing"]
