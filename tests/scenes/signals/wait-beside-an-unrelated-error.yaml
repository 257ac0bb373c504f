# The controller waits for each. A note and a stranger's warning change nothing about that.
objects:
  - {is: Node worker}
  - {is: Deployment acme/database-operator}
  - is: Pod acme/database-operator-1
    node: worker
    labels: {app: database-operator}
    log: |
      2026-01-01T01:00:00Z INFO starting workers
  - &database
    is: Database.acme.test plain
    deleted: 40m
    finalizers: [acme.test/cleanup]
    status: {conditions: [{type: Deleting, status: "True", message: Waiting for the final backup, lastTransitionTime: 39m ago}]}
  - {<<: *database, is: Database.acme.test annotated, annotations: {note/last-error: cleanup failed once}}
  - {<<: *database, is: Database.acme.test audited, events: [{reason: ScanFailed, message: failed to read the price list, at: 1m ago, from: cost-reporter}]}
expect:
  database plain: protected|progressing; remove-finalizer plain [leak,interrupt]
  database annotated: protected|progressing; remove-finalizer annotated [leak,interrupt]
  database audited: protected|progressing; remove-finalizer audited [leak,interrupt]
