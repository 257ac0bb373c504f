objects:
  - {is: Service hooks/policy, spec: {selector: {app: policy}}}
  - {is: Deployment hooks/policy, spec: {template: {metadata: {labels: {app: policy}}}}}
  - {is: EndpointSlice hooks/policy-1, labels: {kubernetes.io/service-name: policy}, endpoints: [{conditions: {ready: true}}]}
  - is: ValidatingWebhookConfiguration strict
    webhooks:
      - name: policy.acme.test
        clientConfig: {service: {namespace: hooks, name: policy}}
        rules: [{operations: ["*"], apiGroups: [""], resources: [configmaps]}]
  - is: MutatingWebhookConfiguration lenient
    webhooks: [{name: lenient.acme.test, failurePolicy: Ignore, clientConfig: {service: {namespace: hooks, name: policy}}}]
  - is: ValidatingWebhookConfiguration dead
    webhooks:
      - name: dead.acme.test
        clientConfig: {service: {namespace: gone, name: dead}}
        rules: [{operations: [DELETE], apiGroups: [""], resources: [secrets]}]
  - {is: ConfigMap hooks/settings}
  - {is: Secret key}
expect:
  ns hooks --forecast: 2 hang, 1 later, 0 destroyed, 2 waves
  deploy policy -n hooks --forecast: 0 hang, 1 later, 0 destroyed, 2 waves
  ns/hooks validatingwebhookconfiguration/strict --forecast: 0 hang, 0 later, 0 destroyed, 2 waves
  secret key --forecast: 1 hang, 0 later, 0 destroyed, 0 waves
  secret/key validatingwebhookconfiguration/dead --forecast: 1 hang, 0 later, 0 destroyed, 2 waves
never: [lenient]
