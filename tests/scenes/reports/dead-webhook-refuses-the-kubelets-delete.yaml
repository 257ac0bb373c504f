# Source: https://github.com/kyverno/kyverno/issues/2750
# Cause: Kyverno was uninstalled but its fail-closed webhook on pod DELETE remains, so the kubelet's final delete of the stopped pod is refused, as is a forced delete.
# Fix: Delete the leftover Kyverno webhook configurations, after which the kubelet finishes the deletion.
# Verdict: stuck
objects:
  - {is: Node worker}
  - {is: Namespace kyverno}
  - is: Pod kyverno/kyverno-7c5d8f6b9-t4m2x
    node: worker
    deleted: 40m
    grace: 30
    labels: {app: kyverno}
    status:
      phase: Running
      containerStatuses: [{name: kyverno, ready: false, restartCount: 0, state: {terminated: {exitCode: 0, reason: Completed, finishedAt: 40m ago}}}]
    events:
      - {type: Normal, reason: Killing, from: kubelet, at: 40m ago, message: Stopping container kyverno}
  - is: ValidatingWebhookConfiguration kyverno-resource-validating-webhook-cfg
    webhooks:
      - name: validate.kyverno.svc-fail
        failurePolicy: Fail
        sideEffects: NoneOnDryRun
        admissionReviewVersions: [v1beta1]
        clientConfig: {service: {namespace: kyverno, name: kyverno-svc, path: /validate, port: 443}}
        rules: [{apiGroups: ["", apps, batch], apiVersions: [v1], operations: [CREATE, UPDATE, DELETE, CONNECT], resources: [pods, deployments, jobs], scope: "*"}]
  - is: MutatingWebhookConfiguration kyverno-policy-mutating-webhook-cfg
    webhooks:
      - name: mutate-policy.kyverno.svc
        failurePolicy: Ignore
        sideEffects: NoneOnDryRun
        admissionReviewVersions: [v1beta1]
        clientConfig: {service: {namespace: kyverno, name: kyverno-svc, path: /policymutate, port: 443}}
        rules: [{apiGroups: [kyverno.io], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [clusterpolicies, policies]}]
  - {is: Deployment web}
  - {is: Pod web-5b9c7-n6p1s, node: worker, labels: {app: web}}
failures:
  - {verbs: [delete, patch, update], resources: [pods], code: 500, message: 'Internal error occurred: failed calling webhook "validate.kyverno.svc-fail": Post "https://kyverno-svc.kyverno.svc:443/validate?timeout=10s": service "kyverno-svc" not found'}
expect:
  pod kyverno-7c5d8f6b9-t4m2x -n kyverno: stuck; exempt-from-webhook kyverno-resource-validating-webhook-cfg [admission]; force-delete kyverno-7c5d8f6b9-t4m2x [leak,admission]; restore-webhook kyverno-resource-validating-webhook-cfg []
says: [kyverno-resource-validating-webhook-cfg]
