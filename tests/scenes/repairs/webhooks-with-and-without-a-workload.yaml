objects:
  - {is: ConfigMap one, deleted: 45m, finalizers: [example.com/hold], labels: {guard: gone}}
  - {is: ConfigMap two, deleted: 45m, finalizers: [example.com/hold], labels: {guard: here}}
  - {is: Deployment tools/wiki}
  - {is: Deployment policy/gatekeeper, replicas: 0}
  - is: ValidatingWebhookConfiguration uninstalled
    webhooks:
      - name: check.uninstalled.test
        clientConfig: {service: {namespace: tools, name: checker}}
        objectSelector: {matchLabels: {guard: gone}}
        rules: [{apiGroups: [""], operations: [UPDATE], resources: [configmaps]}]
  - is: ValidatingWebhookConfiguration gatekeeper
    webhooks:
      - name: check.gatekeeper.test
        clientConfig: {service: {namespace: policy, name: hooks}}
        objectSelector: {matchLabels: {guard: here}}
        rules: [{apiGroups: [""], operations: [UPDATE], resources: [configmaps]}]
failures:
  - {verbs: [patch], name: one, code: 500, message: 'failed calling webhook "check.uninstalled.test": service "checker" not found'}
  - {verbs: [patch], name: two, code: 500, message: 'failed calling webhook "check.gatekeeper.test": service "hooks" not found'}
expect:
  cm one --repair: stuck; remove-webhook-configuration uninstalled [cluster-wide,admission]
  cm two --repair: stuck
