objects:
  - {is: ConfigMap held, deleted: 20m, finalizers: [example.com/hold]}
  - is: ValidatingWebhookConfiguration gate
    webhooks: [{name: dead.example.com, matchConditions: [{name: kubectl-unstick/exempt-0a1b2c3d, expression: "true"}]}]
expect:
  cm held: stuck; remove-finalizer held [leak]; restore-webhook gate []
