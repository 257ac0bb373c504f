objects:
  - {is: Node worker}
  - is: Pod postgres-0
    node: worker
    claims: [data-postgres-0]
    spec: {containers: [{name: app, env: [{name: POSTGRES_PASSWORD, value: postgres}, {name: USE_TOKEN, value: "True"}]}]}
  - {is: PersistentVolumeClaim data-postgres-0, deleted: 20m, disk: Delete}
  - is: Stack.acme.test infra
    deleted: 20m
    finalizers: [acme.test/destroy]
    annotations:
      acme.test/failover-config: '{"host": "a", "auth": "hunter1x"}'
      acme.test/last-applied-error: cannot delete the network
    status:
      tfstate: '{"auth":"hunter2x"}'
      installCommand: agent join --key hunter3x --server x
      dependents: [billing]
expect:
  pvc data-postgres-0: protected; delete postgres-0 [interrupt,data-loss]
  stack infra: stuck; remove-finalizer infra [leak]
says: [cannot delete the network]
never: [hunter]
