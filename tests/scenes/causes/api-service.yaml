objects:
  - {is: Namespace shop, deleted: 20m, status: {conditions: [{type: NamespaceDeletionDiscoveryFailure, status: "True"}]}}
  - is: APIService v1beta1.metrics.test
    spec: {group: metrics.test, version: v1beta1, service: {namespace: monitoring, name: metrics}}
    status: {conditions: [{type: Available, status: "False", reason: ServiceNotFound}]}
failedGroups:
  - {group: metrics.test, version: v1beta1, why: its API server does not answer}
expect:
  ns shop: stuck; delete v1beta1.metrics.test [cluster-wide]
