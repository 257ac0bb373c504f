# Source: https://github.com/mariadb-operator/mariadb-operator/issues/1223
# Cause: Foreground deletion removed the StatefulSet first; the owned User and Database wait for the server to be healthy before they let go, and the MariaDB waits for them.
# Fix: Delete the MariaDB again with --cascade=background, or remove the finalizers of the User and the Database, since the server is gone; then upgrade the operator.
# Verdict: stuck
objects:
  - {is: Node worker}
  - {is: Deployment mariadb-system/mariadb-operator}
  - is: Pod mariadb-system/mariadb-operator-58b7c6d4f9-n2v6c
    node: worker
    labels: {app: mariadb-operator}
    spec: {serviceAccountName: mariadb-operator}
    log: |
      2026-01-01T02:10:00Z {"level":"info","msg":"Starting workers","controller":"user","controllerGroup":"k8s.mariadb.com","controllerKind":"User","worker count":1}
      2026-01-01T02:56:31Z {"level":"error","msg":"Reconciler error","controller":"database","controllerGroup":"k8s.mariadb.com","controllerKind":"Database","Database":{"name":"ledger-database","namespace":"shop"},"namespace":"shop","name":"ledger-database","error":"error reconciling in TemplateReconciler: 1 error occurred:\n\t* MariaDB not healthy\n\n"}
      2026-01-01T02:56:32Z {"level":"error","msg":"Reconciler error","controller":"user","controllerGroup":"k8s.mariadb.com","controllerKind":"User","User":{"name":"ledger-user","namespace":"shop"},"namespace":"shop","name":"ledger-user","error":"error reconciling in TemplateReconciler: 1 error occurred:\n\t* MariaDB not healthy\n\n"}
  - is: MariaDB.k8s.mariadb.com ledger
    deleted: 26m
    finalizers: [foregroundDeletion]
    spec: {replicas: 1, database: ledger, username: app, storage: {size: 5Gi}}
    status: {conditions: [{type: Ready, status: "False", reason: StatefulSetNotReady, message: Not ready, lastTransitionTime: 26m ago}]}
  - is: User.k8s.mariadb.com ledger-user
    deleted: 26m
    finalizers: [user.k8s.mariadb.com/finalizer]
    metadata: {ownerReferences: [{apiVersion: k8s.mariadb.com/v1, kind: MariaDB, name: ledger, uid: mariadb-ledger, controller: true, blockOwnerDeletion: true}]}
    spec: {name: app, mariaDbRef: {name: ledger, waitForIt: true}}
    status: {conditions: [{type: Ready, status: "True", reason: Created, message: Created, lastTransitionTime: 5h ago}]}
  - is: Database.k8s.mariadb.com ledger-database
    deleted: 26m
    finalizers: [database.k8s.mariadb.com/finalizer]
    metadata: {ownerReferences: [{apiVersion: k8s.mariadb.com/v1, kind: MariaDB, name: ledger, uid: mariadb-ledger, controller: true, blockOwnerDeletion: true}]}
    spec: {name: ledger, mariaDbRef: {name: ledger, waitForIt: true}}
    status: {conditions: [{type: Ready, status: "True", reason: Created, message: Created, lastTransitionTime: 5h ago}]}
  - {is: PersistentVolumeClaim storage-ledger-0, disk: Delete, labels: {app.kubernetes.io/name: mariadb, app.kubernetes.io/instance: ledger}}
  - {is: MariaDB.k8s.mariadb.com wiki, status: {conditions: [{type: Ready, status: "True", reason: StatefulSetReady, message: Running}]}}
expect:
  mariadb ledger: stuck; remove-finalizer ledger-database [leak]; remove-finalizer ledger-user [leak]
says: [ledger-user, ledger-database, MariaDB not healthy]
