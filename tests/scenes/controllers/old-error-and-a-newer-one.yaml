# The condition is from before the deletion. Its error went on until then, and the cleanup fails for another reason.
objects:
  - {is: Deployment acme/topic-operator}
  - is: Topic.topic.test sales
    deleted: 20m
    finalizers: [topic.test/finalizer]
    status:
      conditions: [{type: Ready, status: "False", reason: ConnectionFailed, message: none of the three brokers that are configured for it answers on its port, lastTransitionTime: 3h ago}]
    events:
      - {reason: InternalError, message: none of the three brokers that are configured for it answers on its port, at: 20m ago, count: 40, from: topic-operator}
      - {reason: InternalError, message: the routing table is damaged, at: 10s ago, count: 7, from: topic-operator}
expect:
  topic sales: stuck; remove-finalizer sales [leak]
headline: [the routing table is damaged]
