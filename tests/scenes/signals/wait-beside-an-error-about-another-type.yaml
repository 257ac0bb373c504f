objects:
  - {is: Node worker}
  - {is: Deployment acme/database-operator}
  - is: Pod acme/database-operator-1
    node: worker
    labels: {app: database-operator}
    log: |
      2026-01-01T02:59:00Z E0101 02:59:00.000000 1 reflector.go:150] failed to list *v1.ServiceMonitor: no matches for kind "ServiceMonitor" in version "monitoring.coreos.com/v1"
  - is: Database.acme.test orders
    deleted: 40m
    finalizers: [acme.test/cleanup]
    status: {conditions: [{type: Deleting, status: "True", message: Waiting for the final backup, lastTransitionTime: 39m ago}]}
expect:
  database orders: protected|progressing; remove-finalizer orders [leak,interrupt]
