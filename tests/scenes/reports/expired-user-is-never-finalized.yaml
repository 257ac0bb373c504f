# Source: https://github.com/mongodb/mongodb-atlas-kubernetes/issues/2145
# Cause: The temporary database user is past its deleteAfterDate, and the operator gives up on expired users before it reaches the code that removes its finalizer.
# Fix: Remove the finalizer from the AtlasDatabaseUser, since Atlas has already dropped the expired user; then upgrade the operator.
# Verdict: stuck
objects:
  - {is: Node worker}
  - {is: Deployment atlas-operator/mongodb-atlas-operator}
  - is: Pod atlas-operator/mongodb-atlas-operator-7b64c-v8k3d
    node: worker
    labels: {app: mongodb-atlas-operator}
    spec: {serviceAccountName: mongodb-atlas-operator}
    log: |
      2026-01-01T01:00:07Z {"level":"INFO","logger":"controllers.AtlasDatabaseUser","msg":"-> Starting AtlasDatabaseUser reconciliation","atlasdatabaseuser":"shop/preview-user"}
      2026-01-01T01:00:08Z {"level":"ERROR","logger":"controllers.AtlasDatabaseUser","msg":"resource *v1.AtlasDatabaseUser(shop/preview-user) failed on condition DatabaseUserReady: an expired user cannot be managed"}
      2026-01-01T02:50:00Z {"level":"INFO","logger":"controllers.AtlasProject","msg":"-> Starting AtlasProject reconciliation","atlasproject":"atlas-operator/previews"}
  - {is: AtlasProject.atlas.mongodb.com atlas-operator/previews, finalizers: [mongodbatlas/finalizer], status: {conditions: [{type: Ready, status: "True"}]}}
  - is: Namespace shop
    deleted: 2h
    spec: {finalizers: [kubernetes]}
    status:
      phase: Terminating
      conditions:
        - {type: NamespaceContentRemaining, status: "True", reason: SomeResourcesRemain, message: "Some resources are remaining: atlasdatabaseusers.atlas.mongodb.com has 1 resource instances"}
        - {type: NamespaceFinalizersRemaining, status: "True", reason: SomeFinalizersRemain, message: "Some content in the namespace has finalizers remaining: mongodbatlas/finalizer in 1 resource instances"}
  - is: AtlasDatabaseUser.atlas.mongodb.com preview-user
    deleted: 2h
    finalizers: [mongodbatlas/finalizer]
    annotations: {mongodb.com/atlas-resource-policy: delete}
    spec: {username: preview, databaseName: admin, deleteAfterDate: "2025-12-31", passwordSecretRef: {name: preview-password}, projectRef: {name: previews, namespace: atlas-operator}}
    status:
      conditions:
        - {type: Ready, status: "False", lastTransitionTime: 26h ago}
        - {type: ValidationSucceeded, status: "True", lastTransitionTime: 96h ago}
        - {type: DatabaseUserReady, status: "False", reason: DatabaseUserExpired, message: an expired user cannot be managed, lastTransitionTime: 26h ago}
expect:
  namespace shop: stuck; remove-finalizer preview-user [leak]
says: [preview-user, an expired user cannot be managed]
