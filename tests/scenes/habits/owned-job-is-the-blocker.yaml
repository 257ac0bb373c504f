objects:
  - {is: Deployment acme/database-operator}
  - &database {is: Database.acme.test unpullable, deleted: 40m, finalizers: [acme.test/backup]}
  - {is: Job final-1, owners: [Database.acme.test unpullable], metadata: {creationTimestamp: 39m ago}}
  - is: Pod final-1-x
    owners: [Job final-1]
    status: {phase: Pending, containerStatuses: [{name: app, state: {waiting: {reason: ImagePullBackOff, message: Back-off pulling image backup}}}]}
  - {<<: *database, is: Database.acme.test suspended}
  - {is: Job final-2, owners: [Database.acme.test suspended], spec: {suspend: true}}
  - {<<: *database, is: Database.acme.test busy}
  - {is: Job busy-cleanup, metadata: {creationTimestamp: 39m ago}}
  - {<<: *database, is: Database.acme.test done}
  - {is: Job final-4, owners: [Database.acme.test done], status: {conditions: [{type: Complete, status: "True"}]}}
expect:
  database unpullable: stuck; remove-finalizer unpullable [leak]
  database suspended: protected; remove-finalizer suspended [leak,interrupt]
  database busy: progressing; remove-finalizer busy [leak,interrupt]
  database done: stuck; remove-finalizer done [leak]
says: [ImagePullBackOff, "job/final-2, which is suspended", shows no sign of having acted]
