objects:
  - {is: Job running}
  - &pod {is: Pod of-running, deleted: 20m, grace: 0, finalizers: [batch.kubernetes.io/job-tracking], owners: [Job running]}
  - {<<: *pod, is: Pod of-gone, owners: [Job gone]}
expect:
  pod of-running: stuck; remove-finalizer of-running [leak]
  pod of-gone: stuck; remove-finalizer of-gone []
