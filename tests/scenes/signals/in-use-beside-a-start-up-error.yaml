objects:
  - {is: Node worker}
  - {is: Deployment acme/pool-operator}
  - is: Pod acme/pool-operator-1
    node: worker
    labels: {app: pool-operator}
    log: |
      2026-01-01T02:50:00Z ERROR optional monitoring is off: no matches for kind "ServiceMonitor" in version "monitoring.coreos.com/v1"
  - {is: Pool.acme.test fast, deleted: 20m, finalizers: [acme.test/cleanup]}
  - {is: Image.acme.test root, spec: {poolName: fast}}
expect:
  pool fast: protected; remove-finalizer fast [leak,interrupt]
never: [ServiceMonitor]
