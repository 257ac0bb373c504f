# Source: https://github.com/redhat-marketplace/redhat-marketplace-operator/pull/338
# Cause: On uninstall OLM took away the operator's service account and RBAC while it was still running, so it may no longer remove its finalizer.
# Fix: Give the operator its account and rights back until it has finalized the object (or remove the finalizer and clean up by hand), and next time delete the object before uninstalling.
# Verdict: stuck
objects:
  - {is: Node worker}
  - {is: Deployment olm/olm-operator}
  - is: Pod olm/olm-operator-5d7b9-f2g6k
    node: worker
    labels: {app: olm-operator}
    log: |
      2026-01-01T02:42:01Z level=info msg="gc: deleting cluster-scoped resources of deleted CSV" csv=redhat-marketplace-operator.v2.5.0 namespace=shop
  - {is: Deployment redhat-marketplace-controller-manager, labels: {olm.owner: redhat-marketplace-operator.v2.5.0, olm.owner.kind: ClusterServiceVersion}}
  - is: Pod redhat-marketplace-controller-manager-8c6f4-p3y7n
    node: worker
    labels: {app: redhat-marketplace-controller-manager}
    spec: {serviceAccountName: redhat-marketplace-operator}
    log: |
      2026-01-01T02:35:00Z INFO controllers.MarketplaceConfig reconciling finished {"Request.Namespace": "shop", "Request.Name": "marketplaceconfig"}
      2026-01-01T02:42:03Z INFO controllers.MarketplaceConfig running finalizer {"Request.Namespace": "shop", "Request.Name": "marketplaceconfig"}
      2026-01-01T02:42:04Z ERROR controller.marketplaceconfig Reconciler error {"name": "marketplaceconfig", "namespace": "shop", "error": "marketplaceconfigs.marketplace.redhat.com \"marketplaceconfig\" is forbidden: User \"system:serviceaccount:shop:redhat-marketplace-operator\" cannot update resource \"marketplaceconfigs\" in API group \"marketplace.redhat.com\" in the namespace \"shop\""}
      2026-01-01T02:53:00Z ERROR controller.marketplaceconfig Reconciler error {"name": "marketplaceconfig", "namespace": "shop", "error": "Unauthorized"}
  - is: MarketplaceConfig.marketplace.redhat.com marketplaceconfig
    deleted: 18m
    finalizers: [finalizer.marketplace.redhat.com]
    writes:
      - {by: manager, at: 48h ago, finalizers: [finalizer.marketplace.redhat.com]}
    status: {conditions: [{type: Complete, status: "True", reason: FinishedInstall, message: Finished installing necessary components}]}
  - {is: ServiceAccount default}
denied:
  - {user: "system:serviceaccount:shop:redhat-marketplace-operator", verbs: [get, list, watch, update, patch], resources: [marketplaceconfigs.marketplace.redhat.com]}
expect:
  marketplaceconfig marketplaceconfig: stuck; remove-finalizer marketplaceconfig [leak]
says: ["system:serviceaccount:shop:redhat-marketplace-operator"]
