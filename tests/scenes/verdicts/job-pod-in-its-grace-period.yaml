objects:
  - {is: Node worker}
  - {is: Job import, spec: {podReplacementPolicy: Failed}}
  - {is: Pod import-1, deleted: 17s, grace: 600, node: worker, finalizers: [batch.kubernetes.io/job-tracking], owners: [Job import]}
expect:
  pod import-1: progressing; remove-finalizer import-1 [leak,interrupt]; force-delete import-1 [leak,interrupt]
