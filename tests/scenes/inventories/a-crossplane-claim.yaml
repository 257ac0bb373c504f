objects:
  - {is: Deployment crossplane-system/crossplane}
  - {is: Deployment crossplane-system/provider-aws-rds-1}
  - {is: Database.acme.test orders, finalizers: [finalizer.apiextensions.crossplane.io], spec: {resourceRef: {apiVersion: acme.test/v1, kind: XDatabase, name: orders-x7}}}
  - is: XDatabase.acme.test /orders-x7
    finalizers: [composite.apiextensions.crossplane.io]
    spec:
      resourceRefs:
        - {apiVersion: rds.aws.upbound.io/v1, kind: Instance, name: main}
        - {apiVersion: rds.aws.upbound.io/v1, kind: Instance, name: orphaned}
        - {apiVersion: rds.aws.upbound.io/v1, kind: Instance, name: observed}
  - {is: Instance.rds.aws.upbound.io /main, finalizers: &managed [finalizer.managedresource.crossplane.io], annotations: {crossplane.io/external-name: orders-main}}
  - {is: Instance.rds.aws.upbound.io /orphaned, finalizers: *managed, spec: {deletionPolicy: Orphan}}
  - {is: Instance.rds.aws.upbound.io /observed, finalizers: *managed, spec: {managementPolicies: [Observe]}}
expect:
  database orders --forecast: 0 hang, 0 later, 1 destroyed, 1 waves
  database orders --forecast --exit-code: exit 3
  instance orphaned observed --forecast --exit-code: 0 hang, 0 later, 0 destroyed, 1 waves
says: [external resource orders-main]
