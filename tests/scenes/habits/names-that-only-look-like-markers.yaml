# Neither finalizer stands for a Backup or a node that is gone.
types:
  - {apiVersion: acme.test/v1, kind: Backup, plural: backups, namespaced: true}
objects:
  - {is: Node worker-1}
  - {is: Deployment acme-system/database-operator, replicas: 0}
  - {is: Database.acme.test orders, deleted: 40m, finalizers: [acme.test/backup-retention, acme.test/drop-users]}
  - {is: Database.acme.test stock, finalizers: [acme.test/backup-retention, acme.test/drop-users, acme.test/worker-1]}
expect:
  database orders: stuck; remove-finalizer orders [leak]
never: [stands for, has left the cluster]
