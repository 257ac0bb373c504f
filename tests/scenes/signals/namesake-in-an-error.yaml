# The log speaks of a database inside the server, which an object happens to be named after.
objects:
  - {is: Node worker}
  - {is: Deployment acme/database-operator}
  - is: Pod acme/database-operator-1
    node: worker
    labels: {app: database-operator}
    log: |
      2026-01-01T02:59:00Z ERROR cannot delete shop/users: database "orders" is being accessed by other users
  - {is: Database.acme.test users, deleted: 40m, finalizers: [acme.test/cleanup]}
  - {is: Database.acme.test orders, deleted: 40m, finalizers: [acme.test/cleanup]}
expect:
  database users: stuck; remove-finalizer users [leak]
