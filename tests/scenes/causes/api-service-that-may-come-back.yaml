objects:
  - {is: Namespace shop, deleted: 20m, status: {conditions: [{type: NamespaceDeletionDiscoveryFailure, status: "True"}]}}
  - {is: Service monitoring/metrics, spec: {selector: {app: metrics}}}
  - {is: Pod monitoring/metrics-1, labels: {app: metrics}}
  - is: APIService v1beta1.metrics.test
    spec: {group: metrics.test, version: v1beta1, service: {namespace: monitoring, name: metrics}}
    status: {conditions: [{type: Available, status: "False", reason: MissingEndpoints}]}
failedGroups:
  - {group: metrics.test, version: v1beta1, why: its API server does not answer}
expect:
  ns shop: stuck; finalize-namespace shop [data-loss]
