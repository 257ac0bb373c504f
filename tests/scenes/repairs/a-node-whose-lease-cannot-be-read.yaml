objects:
  - {is: Node flaky, ready: false}
  - {is: Lease kube-node-lease/flaky, spec: {renewTime: 5s ago}}
  - {is: Pod web, node: flaky, deleted: 40m}
failures:
  - {resources: [leases.coordination.k8s.io], code: 403, message: forbidden}
expect:
  node flaky --repair: not-deleting
says: [forbidden]
