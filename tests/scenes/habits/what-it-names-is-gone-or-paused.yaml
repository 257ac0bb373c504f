objects:
  - {is: Deployment acme/broker-operator}
  - {is: Topic.acme.test orphaned, deleted: 1h, finalizers: [acme.test/topic], spec: {clusterReference: {name: old}}}
  - {is: BrokerCluster.acme.test main, spec: {paused: true}}
  - {is: Topic.acme.test waiting, deleted: 1h, finalizers: [acme.test/topic], spec: {clusterRef: {name: main}}}
expect:
  topic orphaned: stuck; remove-finalizer orphaned [leak]
  topic waiting: protected; remove-finalizer waiting [leak,interrupt]
says: ["brokercluster/old, which is already gone", spec.paused of brokercluster/main]
