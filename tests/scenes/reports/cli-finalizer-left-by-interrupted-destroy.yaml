# Source: https://github.com/openshift/hypershift/pull/3290
# Cause: The hcp command line tool adds its own finalizer while it destroys a cluster and removes it at the end; the command was interrupted, and no controller in the cluster handles that finalizer.
# Fix: Run `hcp destroy cluster` again so that it finishes, or check for leftover secrets and remove openshift.io/destroy-cluster by hand; the operator is healthy and has done its part.
# Verdict: stuck
objects:
  - {is: Node worker}
  - {is: Deployment hypershift/operator}
  - is: Pod hypershift/operator-6c8d7b5f94-q7m2x
    node: worker
    labels: {app: operator, hypershift.openshift.io/operator-component: operator}
    spec: {serviceAccountName: operator}
    log: |
      2026-01-01T00:11:40Z {"level":"info","msg":"hostedcluster is still deleting","controller":"hostedcluster","controllerGroup":"hypershift.openshift.io","namespace":"clusters","name":"demo"}
      2026-01-01T00:12:05Z {"level":"info","msg":"Deleted hostedcluster","controller":"hostedcluster","controllerGroup":"hypershift.openshift.io","namespace":"clusters","name":"demo"}
      2026-01-01T02:57:10Z {"level":"info","msg":"reconciling","controller":"hostedcluster","controllerGroup":"hypershift.openshift.io","namespace":"clusters","name":"staging"}
      2026-01-01T02:57:11Z {"level":"error","msg":"Reconciler error","controller":"hostedcluster","namespace":"clusters","name":"staging","error":"failed to update status: the object has been modified; please apply your changes to the latest version and try again"}
      2026-01-01T02:57:12Z {"level":"info","msg":"successfully reconciled","controller":"hostedcluster","namespace":"clusters","name":"staging"}
  - is: HostedCluster.hypershift.openshift.io clusters/demo
    deleted: 3h
    finalizers: [openshift.io/destroy-cluster]
    writes:
      - {by: hcp, at: 3h ago, finalizers: [openshift.io/destroy-cluster]}
      - {by: hypershift-operator, at: 168m ago, status: [conditions]}
    spec: {infraID: demo-x7k2p, platform: {type: KubeVirt}, pullSecret: {name: demo-pull-secret}}
    status:
      conditions:
        - {type: ValidConfiguration, status: "True", reason: AsExpected, message: Configuration passes validation, lastTransitionTime: 30h ago}
        - {type: Available, status: "False", reason: WaitingForAvailable, message: Waiting for hosted control plane to be healthy, lastTransitionTime: 172m ago}
  - {is: Secret clusters/demo-pull-secret, labels: {hypershift.openshift.io/auto-created-for-infra: demo-x7k2p}}
  - {is: HostedCluster.hypershift.openshift.io clusters/staging, finalizers: [hypershift.openshift.io/finalizer], spec: {platform: {type: KubeVirt}}}
expect:
  hostedcluster demo -n clusters: stuck; remove-finalizer demo [leak]
says: [openshift.io/destroy-cluster, hcp]
