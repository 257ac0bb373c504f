objects:
  - {is: ConfigMap held, deleted: 20m, finalizers: [example.com/hold]}
  - is: ValidatingWebhookConfiguration gate
    webhooks:
      - name: dead.example.com
        clientConfig: {service: {namespace: default, name: uninstalled}}
        rules: [{operations: [UPDATE], apiGroups: ["*"], resources: [configmaps]}]
failures:
  - {verbs: [patch], resources: [configmaps], code: 500, message: 'failed calling webhook "dead.example.com": service "uninstalled" not found'}
expect:
  cm held: stuck; exempt-from-webhook gate [admission]; remove-finalizer held [leak,admission]; restore-webhook gate []
