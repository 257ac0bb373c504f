objects:
  - {is: Namespace shop, deleted: 20m, status: {conditions: [{type: NamespaceDeletionDiscoveryFailure, status: "True"}]}}
  - {is: Service monitoring/metrics, spec: {selector: {app: metrics}}}
  - {is: Deployment monitoring/metrics, spec: {template: {metadata: {labels: {app: metrics}}}}, status: {readyReplicas: 0}}
  - is: APIService v1beta1.metrics.test
    spec: {group: metrics.test, version: v1beta1, service: {namespace: monitoring, name: metrics}}
    status: {conditions: [{type: Available, status: "False", reason: MissingEndpoints, lastTransitionTime: 25s ago}]}
failedGroups:
  - {group: metrics.test, version: v1beta1, why: its API server does not answer}
expect:
  ns shop: stuck|progressing; finalize-namespace shop [data-loss]
never: [dead, kubectl delete apiservice]
