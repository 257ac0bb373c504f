objects:
  - {is: Node worker, deleted: 20m, finalizers: [karpenter.sh/termination]}
  - {is: Pod web, node: worker}
  - {is: NodeClaim.karpenter.sh /busy, deleted: 20m, finalizers: [karpenter.sh/termination], status: {nodeName: worker}}
  - {is: Machine.cluster.x-k8s.io busy, deleted: 20m, finalizers: [machine.cluster.x-k8s.io], status: {nodeRef: {name: worker}}}
  - {is: NodeClaim.karpenter.sh /idle, deleted: 20m, finalizers: [karpenter.sh/termination], status: {nodeName: gone}}
expect:
  node worker: protected; remove-finalizer worker [leak,interrupt]
  nodeclaim busy: protected; remove-finalizer busy [leak,interrupt]
  machine busy: protected; remove-finalizer busy [leak,interrupt]
  nodeclaim idle: stuck; remove-finalizer idle [leak]
