types:
  - {apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, plural: validatingadmissionpolicies, namespaced: false}
  - {apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, plural: validatingadmissionpolicybindings, namespaced: false}
objects:
  - {is: ConfigMap by-policy, labels: {guard: policy}}
  - {is: ConfigMap by-webhook, labels: {guard: webhook}}
  - {is: ConfigMap only-audited, labels: {guard: audit}}
  - is: ValidatingAdmissionPolicy no-deletes
    spec: {matchConstraints: {resourceRules: [{apiGroups: [""], operations: [DELETE], resources: [configmaps]}]}}
  - {is: ValidatingAdmissionPolicyBinding deny, spec: {policyName: no-deletes, validationActions: [Deny], matchResources: {objectSelector: {matchLabels: {guard: policy}}}}}
  - {is: ValidatingAdmissionPolicyBinding audit, spec: {policyName: no-deletes, validationActions: [Audit]}}
  - is: ValidatingWebhookConfiguration guard
    webhooks:
      - name: guard.acme.test
        failurePolicy: Ignore
        clientConfig: {url: "https://guard.acme.test"}
        objectSelector: {matchLabels: {guard: webhook}}
        rules: [{apiGroups: ["*"], operations: ["*"], resources: ["*"]}]
  - {is: Deployment plain/web}
  - {is: Service plain/web, finalizers: [service.kubernetes.io/load-balancer-cleanup], spec: {type: LoadBalancer}}
  - {is: PersistentVolumeClaim plain/uploads, disk: Retain}
  - {is: Secret plain/keys}
expect:
  cm by-policy --forecast --exit-code --allow data-loss: exit 3
  cm by-webhook --forecast --exit-code: exit 3
  cm only-audited --forecast --exit-code: 0 hang, 0 later, 0 destroyed, 1 waves
  ns plain --forecast --exit-code: 0 hang, 0 later, 1 destroyed, 1 waves
  cm -l guard=none --forecast --exit-code: exit 1
  cm -l guard=none --forecast --exit-code --ignore-not-found: 0 hang, 0 later, 0 destroyed, 0 waves
says: [the policy no-deletes, the webhook guard.acme.test]
