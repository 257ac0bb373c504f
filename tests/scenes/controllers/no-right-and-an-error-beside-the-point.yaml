objects:
  - {is: Deployment acme/topic-operator, spec: {template: {spec: {serviceAccountName: topics}}}}
  - is: Topic.topic.test sales
    deleted: 20m
    finalizers: [topic.test/finalizer]
    writes: [{by: topic-operator, at: 9h ago, finalizers: [topic.test/finalizer]}]
    events: [{reason: InternalError, message: a probe got no answer, at: 10s ago, count: 7, from: topic-operator}]
denied:
  - {user: "system:serviceaccount:acme:topics", verbs: [patch, update], resources: [topics.topic.test]}
expect:
  topic sales: stuck; remove-finalizer sales [leak]
headline: [may not update or patch topics]
says: [a probe got no answer]
