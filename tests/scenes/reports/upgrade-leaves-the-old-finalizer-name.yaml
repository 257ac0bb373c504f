# Source: https://github.com/tektoncd/chains/issues/1755
# Cause: The upgraded Chains controller manages a renamed finalizer by server-side apply and never removes the old one that the earlier version added by merge patch.
# Fix: Remove the old chains.tekton.dev finalizer from the already signed TaskRun, or upgrade to a Chains release that clears it; a restart does not help.
# Verdict: stuck
objects:
  - {is: Node worker}
  - {is: Deployment tekton-chains/tekton-chains-controller, labels: {app.kubernetes.io/part-of: tekton-chains, app.kubernetes.io/version: v0.27.1}}
  - is: Pod tekton-chains/tekton-chains-controller-5f7c9-b2x6p
    node: worker
    labels: {app: tekton-chains-controller}
    spec: {serviceAccountName: tekton-chains-controller}
    status: {startTime: 20h ago}
    log: |
      2026-01-01T02:10:01Z {"level":"info","logger":"watcher","msg":"taskrun shop/build-web-k7d2m has been reconciled","knative.dev/key":"shop/build-web-k7d2m"}
      2026-01-01T02:10:01Z {"level":"info","logger":"watcher","msg":"Reconcile succeeded","knative.dev/key":"shop/build-web-k7d2m","duration":0.021}
      2026-01-01T02:57:44Z {"level":"info","logger":"watcher","msg":"Reconcile succeeded","knative.dev/key":"shop/build-api-r9f4t","duration":0.412}
  - {is: Deployment tekton-pipelines/tekton-pipelines-controller}
  - {is: Pod tekton-pipelines/tekton-pipelines-controller-6d8b4-z3j7q, node: worker, labels: {app: tekton-pipelines-controller}}
  - is: TaskRun.tekton.dev build-web-k7d2m
    deleted: 50m
    finalizers: [chains.tekton.dev]
    annotations: {chains.tekton.dev/signed: "true"}
    writes:
      - {by: controller, at: 72h ago, finalizers: [chains.tekton.dev]}
      - {by: controller, at: 72h ago, status: [conditions, completionTime]}
    status: {completionTime: 72h ago, conditions: [{type: Succeeded, status: "True", reason: Succeeded, message: All Steps have completed executing}]}
    events:
      - {type: Normal, reason: FinalizerUpdate, from: taskrun-controller, at: 50m ago, message: Updated "build-web-k7d2m" finalizers}
  - is: TaskRun.tekton.dev build-api-r9f4t
    finalizers: [chains.tekton.dev/taskrun]
    annotations: {chains.tekton.dev/signed: "true"}
    status: {completionTime: 3m ago, conditions: [{type: Succeeded, status: "True", reason: Succeeded}]}
expect:
  taskrun build-web-k7d2m: stuck; remove-finalizer build-web-k7d2m [leak]
says: [tekton-chains-controller, chains.tekton.dev/taskrun]
