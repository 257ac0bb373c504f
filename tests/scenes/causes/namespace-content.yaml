objects:
  - {is: Namespace shop, deleted: 20m, status: {conditions: [{type: NamespaceContentRemaining, status: "True"}]}}
  - {is: KafkaTopic.kafka.strimzi.io topic-$n, copies: 3, deleted: 20m, finalizers: [strimzi.io/topic-operator]}
expect:
  ns shop: stuck; remove-finalizer topic-1 [leak]; remove-finalizer topic-2 [leak]; remove-finalizer topic-3 [leak]
  ns shop --finalizer kubernetes: stuck; finalize-namespace shop [data-loss]
