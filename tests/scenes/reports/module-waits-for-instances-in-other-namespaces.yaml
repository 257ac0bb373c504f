# Source: https://github.com/kyma-project/btp-manager/issues/652
# Cause: BTP Manager refuses by design to uninstall the service operator while ServiceInstances and ServiceBindings exist anywhere in the cluster.
# Fix: If the module is really to go, have the owners delete the binding and the two instances first; neither remove the finalizer nor set the force-delete label, which deletes them all.
# Verdict: protected
objects:
  - {is: Node worker}
  - {is: Deployment kyma-system/btp-manager-controller-manager}
  - is: Pod kyma-system/btp-manager-controller-manager-5d8f6-k9t3r
    node: worker
    labels: {app: btp-manager-controller-manager}
    spec: {serviceAccountName: btp-manager-controller-manager}
    log: |
      2026-01-01T02:58:20Z INFO Handling Deleting state {"controller": "btpoperator", "controllerGroup": "operator.kyma-project.io", "controllerKind": "BtpOperator", "BtpOperator": {"name":"btpoperator","namespace":"kyma-system"}}
      2026-01-01T02:58:20Z INFO Existing resources (2 instances and 1 bindings) block BTP Operator deletion. {"controller": "btpoperator", "controllerKind": "BtpOperator", "BtpOperator": {"name":"btpoperator","namespace":"kyma-system"}}
  - {is: Deployment kyma-system/sap-btp-operator-controller-manager, labels: {app.kubernetes.io/managed-by: btp-manager}}
  - is: Pod kyma-system/sap-btp-operator-controller-manager-7b9c4-p2h6v
    node: worker
    labels: {app: sap-btp-operator-controller-manager}
    log: |
      2026-01-01T02:45:09Z INFO controllers.ServiceInstance instance is in final state {"serviceinstance": {"name":"login","namespace":"shop"}}
  - is: BtpOperator.operator.kyma-project.io kyma-system/btpoperator
    deleted: 5h
    finalizers: [operator.kyma-project.io/btp-manager]
    status:
      state: Deleting
      conditions:
        - {type: Ready, status: "False", reason: ServiceInstancesAndBindingsNotCleaned, message: "All service instances and bindings must be removed: 2 instance(s) and 1 binding(s)", lastTransitionTime: 5h ago}
  - {is: ServiceInstance.services.cloud.sap.com login, finalizers: [services.cloud.sap.com/sap-btp-finalizer], spec: {serviceOfferingName: xsuaa, servicePlanName: application}, status: {ready: "True"}}
  - {is: ServiceBinding.services.cloud.sap.com login-web, finalizers: [services.cloud.sap.com/sap-btp-finalizer], spec: {serviceInstanceName: login}, status: {ready: "True"}}
  - {is: ServiceInstance.services.cloud.sap.com billing/audit-trail, finalizers: [services.cloud.sap.com/sap-btp-finalizer], spec: {serviceOfferingName: auditlog, servicePlanName: standard}, status: {ready: "True"}}
  - {is: Telemetry.operator.kyma-project.io kyma-system/default, status: {state: Warning}}
expect:
  btpoperator btpoperator -n kyma-system: protected; remove-finalizer btpoperator [leak,interrupt]
says: [All service instances and bindings must be removed]
