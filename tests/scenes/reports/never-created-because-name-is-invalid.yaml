# Source: https://github.com/Azure/azure-service-operator/issues/2607
# Cause: A template slip gave the group a name that Azure rejects, so it was never created, and the operator's DELETE gets the same 400 for ever.
# Fix: Nothing exists in Azure, so set serviceoperator.azure.com/reconcile-policy to detach-on-delete or remove the finalizer, and mend the template.
# Verdict: stuck
objects:
  - {is: Node worker}
  - {is: Deployment azureserviceoperator-system/azureserviceoperator-controller-manager}
  - is: Pod azureserviceoperator-system/azureserviceoperator-controller-manager-7b5c9-h6vnd
    node: worker
    labels: {app: azureserviceoperator-controller-manager}
    spec: {serviceAccountName: azureserviceoperator-default}
    log: |
      2026-01-01T02:56:02Z I0101 02:56:02.114 generic_reconciler.go:130] controllers/ResourceGroupController "msg"="Reconcile invoked" "name"="billing-rg" "namespace"="shop"
      2026-01-01T02:57:40Z I0101 02:57:40.301 generic_reconciler.go:130] controllers/ResourceGroupController "msg"="Reconcile invoked" "name"="orders-rg" "namespace"="shop"
      2026-01-01T02:57:40Z I0101 02:57:40.302 azure_generic_arm_reconciler_instance.go:160] controllers/ResourceGroupController "msg"="Starting delete of resource" "name"="orders-rg" "namespace"="shop"
      2026-01-01T02:57:41Z E0101 02:57:41.020 controller.go:326] controllers/controller/resourcegroup "msg"="Reconciler error" "error"="deleting resource \"/subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/map[create:true name:]\": DELETE https://arm.acme.test/subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/map[create:true name:]\n--------------------------------------------------------------------------------\nRESPONSE 400: 400 Bad Request\nERROR CODE: InvalidResourceGroup\n--------------------------------------------------------------------------------\n" "name"="orders-rg" "namespace"="shop"
  - is: ResourceGroup.resources.azure.com orders-rg
    deleted: 50m
    finalizers: [serviceoperator.azure.com/finalizer]
    writes:
      - {by: aso-controller, at: 2h ago, finalizers: [serviceoperator.azure.com/finalizer]}
      - {by: aso-controller, at: 50m ago, status: [conditions]}
    spec: {azureName: "map[create:true name:]", location: westeurope}
    status:
      conditions:
        - type: Ready
          status: "False"
          severity: Warning
          reason: InvalidResourceGroup
          lastTransitionTime: 50m ago
          message: |
            deleting resource "/subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/map[create:true name:]": DELETE https://arm.acme.test/subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/map[create:true name:]
            --------------------------------------------------------------------------------
            RESPONSE 400: 400 Bad Request
            ERROR CODE: InvalidResourceGroup
            --------------------------------------------------------------------------------
            {"error": {"code": "InvalidResourceGroup", "message": "The provided resource group name 'map[create:true name:]' has these invalid characters: '[: :]'."}}
  - is: ResourceGroup.resources.azure.com billing-rg
    finalizers: [serviceoperator.azure.com/finalizer]
    spec: {azureName: billing-rg, location: westeurope}
    status: {conditions: [{type: Ready, status: "True", reason: Succeeded}]}
expect:
  resourcegroup orders-rg: stuck; remove-finalizer orders-rg [leak]
says: [InvalidResourceGroup]
