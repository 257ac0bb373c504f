objects:
  - {is: ConfigMap keeper, deleted: 20m, finalizers: [orphan]}
  - {is: ConfigMap kept, owners: [ConfigMap keeper]}
expect:
  cm keeper: stuck; remove-finalizer keeper [data-loss]
