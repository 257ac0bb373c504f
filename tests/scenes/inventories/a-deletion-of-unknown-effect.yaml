objects:
  - {is: Deployment acme/queue-operator, replicas: 0}
  - {is: Queue.acme.test jobs, deleted: 20m, finalizers: [acme.test/tidy]}
  - {is: Pod jobs-0, owners: [Queue.acme.test jobs], claims: [mounted]}
  - {is: PersistentVolumeClaim mounted, disk: Delete}
expect:
  queue jobs: stuck; remove-finalizer jobs [leak]
  queue jobs --repair: stuck; start-controller queue-operator [cluster-wide,data-loss]
  queue jobs --rescue: progressing; retain pv-mounted []; detach jobs-0 []; save jobs []
  pvc mounted --rescue: progressing; retain pv-mounted []
says: [This may destroy, may take it along]
