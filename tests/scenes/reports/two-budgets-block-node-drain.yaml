# Source: https://github.com/kubernetes-sigs/karpenter/issues/2361
# Cause: Two PodDisruptionBudgets select one pod on the node, so each eviction fails although both budgets allow a disruption.
# Fix: Delete or narrow one of the two budgets, and Karpenter then finishes the drain.
# Verdict: stuck
fault: an eviction that always fails is called protection
objects:
  - {is: Node system}
  - is: Node pool-a-7
    deleted: 55m
    finalizers: [karpenter.sh/termination]
    labels: {karpenter.sh/nodepool: general}
    owners: [NodeClaim.karpenter.sh /general-x4t9q]
    spec: {providerID: "aws:///zone-a/i-0acme7", taints: [{key: karpenter.sh/disrupted, effect: NoSchedule}]}
    events:
      - {type: Normal, reason: DisruptionBlocked, message: Node is deleting or marked for deletion, at: 2m ago, count: 26, from: karpenter}
      - {type: Warning, reason: FailedDraining, message: "Failed to drain node, 1 pods are waiting to be evicted", at: 1m ago, count: 27, from: karpenter}
  - is: NodeClaim.karpenter.sh /general-x4t9q
    deleted: 55m
    finalizers: [karpenter.sh/termination]
    status: {nodeName: pool-a-7, providerID: "aws:///zone-a/i-0acme7", conditions: [{type: Drained, status: Unknown, reason: Draining, message: Draining}]}
  - {is: Deployment karpenter/karpenter}
  - is: Pod karpenter/karpenter-7dc4-k2z
    node: system
    labels: {app: karpenter}
    spec: {serviceAccountName: karpenter}
    log: |
      2026-01-01T02:05:01Z {"level":"INFO","logger":"controller","message":"tainted node","controller":"node.termination","Node":{"name":"pool-a-7"},"taint.Key":"karpenter.sh/disrupted"}
      2026-01-01T02:59:35Z {"level":"ERROR","logger":"controller","message":"failed evicting pod","controller":"eviction-queue","namespace":"","name":"","Pod":{"name":"checkout-7678-t2t","namespace":"shop"},"error":"This pod has more than one PodDisruptionBudget, which the eviction subresource does not support."}
      2026-01-01T02:59:45Z {"level":"ERROR","logger":"controller","message":"failed evicting pod","controller":"eviction-queue","namespace":"","name":"","Pod":{"name":"checkout-7678-t2t","namespace":"shop"},"error":"This pod has more than one PodDisruptionBudget, which the eviction subresource does not support."}
  - {is: Deployment checkout, replicas: 2}
  - {is: Pod checkout-7678-t2t, node: pool-a-7, labels: {app: checkout, tier: web}}
  - {is: Pod checkout-7678-b5m, node: system, labels: {app: checkout, tier: web}}
  - {is: Pod ledger-0, node: system, labels: {app: ledger}}
  - {is: PodDisruptionBudget checkout, spec: {maxUnavailable: 1, selector: {matchLabels: {app: checkout}}}, status: {disruptionsAllowed: 1, currentHealthy: 2, desiredHealthy: 1, expectedPods: 2}}
  - {is: PodDisruptionBudget web-tier, spec: {minAvailable: 1, selector: {matchLabels: {tier: web}}}, status: {disruptionsAllowed: 1, currentHealthy: 2, desiredHealthy: 1, expectedPods: 2}}
  - {is: PodDisruptionBudget ledger, spec: {minAvailable: 1, selector: {matchLabels: {app: ledger}}}, status: {disruptionsAllowed: 0, currentHealthy: 1, desiredHealthy: 1, expectedPods: 1}}
expect:
  node pool-a-7: stuck; remove-finalizer pool-a-7 [leak,interrupt]
says: [checkout-7678-t2t, web-tier]
