objects:
  - {is: Namespace team, finalizers: [acme.test/quota]}
  - {is: Deployment team/quota-operator}
  - {is: Namespace default}
  - {is: ConfigMap held, finalizers: [example.com/hold], annotations: {helm.sh/resource-policy: keep}}
  - {is: Deployment db/postgres-operator}
  - {is: Postgres.db.test paused, finalizers: [db.test/postgres], spec: {paused: true}}
  - is: Postgres.db.test failing
    deleted: 1h
    finalizers: [db.test/postgres]
    status: {conditions: [{type: Ready, status: "False", message: "failed to delete the volume: access denied"}]}
  - {is: PersistentVolumeClaim data, disk: Retain}
expect:
  ns team --forecast: 1 hang, 0 later, 0 destroyed, 0 waves
  ns default --forecast: 1 hang, 0 later, 0 destroyed, 0 waves
  cm held --forecast: 1 hang, 0 later, 0 destroyed, 0 waves
  ns shop --forecast: 4 hang, 0 later, 0 destroyed, 0 waves
  pv pv-data --forecast: 1 hang, 0 later, 0 destroyed, 0 waves
says: [takes away what it needs, refuses to delete it at all, kubectl delete ignores helm.sh/resource-policy, it is paused, it hangs already]
