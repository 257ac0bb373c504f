# A running controller says why it holds each of them.
objects:
  - {is: Node worker}
  - {is: Deployment acme/database-operator}
  - is: Pod acme/database-operator-1
    node: worker
    labels: {app: database-operator}
    log: |
      2026-01-01T01:00:00Z INFO starting workers
  - &database
    is: Database.acme.test backup
    deleted: 40m
    finalizers: [acme.test/cleanup]
    status: {conditions: [{type: Deleting, status: "True", message: "Final backup in progress, do not remove the finalizer", lastTransitionTime: 39m ago}]}
  - {<<: *database, is: Database.acme.test evidence, status: {conditions: [{type: Deleting, status: "False", message: Retained for legal hold until 2027, lastTransitionTime: 39m ago}]}}
  - {<<: *database, is: Database.acme.test busy, status: {conditions: [{type: Deleting, status: "False", message: "Deletion refused: the database still has 3 clients", lastTransitionTime: 39m ago}]}}
expect:
  database backup: protected|progressing; remove-finalizer backup [leak,interrupt]
  database evidence: protected|progressing; remove-finalizer evidence [leak,interrupt]
  database busy: protected|progressing; remove-finalizer busy [leak,interrupt]
