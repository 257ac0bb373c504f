# Source: https://github.com/karmada-io/karmada/issues/1847
# Cause: The Cluster waits for its execution namespace, whose Works only the agent inside the Pull-mode member can release, and that agent stopped reporting (the Karmada API server shows no controller pods).
# Fix: Bring the member's karmada-agent back, or if the member is gone for good remove the finalizer from the Works in karmada-es-member1, which leaves their workloads on it.
# Verdict: stuck
fault: the silent agent is shown, but not given as the cause
objects:
  - is: Cluster.cluster.karmada.io /member1
    deleted: 40m
    finalizers: [karmada.io/cluster-controller]
    writes:
      - {by: karmada-controller-manager, at: 138h ago, finalizers: [karmada.io/cluster-controller]}
      - {by: karmada-controller-manager, at: 17h ago, status: [conditions]}
    spec: {syncMode: Pull, taints: [{key: cluster.karmada.io/unreachable, effect: NoSchedule}]}
    status: {conditions: [{type: Ready, status: Unknown, reason: ClusterStatusUnknown, message: Cluster status controller stopped posting cluster status., lastTransitionTime: 17h ago}]}
  - is: Cluster.cluster.karmada.io /member2
    finalizers: [karmada.io/cluster-controller]
    spec: {syncMode: Push}
    status: {conditions: [{type: Ready, status: "True", reason: ClusterReady}]}
  - {is: Lease karmada-system/karmada-controller-manager, spec: {holderIdentity: karmada-controller-manager-7c6d5-w9k4f_1a2b, leaseDurationSeconds: 15, renewTime: 2s ago}}
  - {is: Lease karmada-cluster/member1, owners: [Cluster.cluster.karmada.io /member1], spec: {holderIdentity: member1, leaseDurationSeconds: 40, renewTime: 17h ago}}
  - {is: Lease karmada-cluster/member2, owners: [Cluster.cluster.karmada.io /member2], spec: {holderIdentity: member2, leaseDurationSeconds: 40, renewTime: 4s ago}}
  - is: Namespace karmada-es-member1
    deleted: 40m
    spec: {finalizers: [kubernetes]}
    status:
      phase: Terminating
      conditions:
        - {type: NamespaceContentRemaining, status: "True", reason: SomeResourcesRemain, message: "Some resources are remaining: works.work.karmada.io has 2 resource instances"}
        - {type: NamespaceFinalizersRemaining, status: "True", reason: SomeFinalizersRemain, message: "Some content in the namespace has finalizers remaining: karmada.io/execution-controller in 2 resource instances"}
  - is: Work.work.karmada.io karmada-es-member1/nginx-687f7fb96f
    deleted: 40m
    finalizers: [karmada.io/execution-controller]
    writes:
      - {by: karmada-controller-manager, at: 138h ago, finalizers: [karmada.io/execution-controller]}
      - {by: karmada-agent, at: 18h ago, status: [conditions, manifestStatuses]}
    status: {conditions: [{type: Applied, status: "True", reason: AppliedSuccessful, message: Manifest has been successfully applied}]}
  - {is: Work.work.karmada.io karmada-es-member1/karmada-impersonator-7cbb6bd5c9, deleted: 40m, finalizers: [karmada.io/execution-controller]}
  - {is: Work.work.karmada.io karmada-es-member2/nginx-687f7fb96f, finalizers: [karmada.io/execution-controller]}
expect:
  cluster.cluster.karmada.io member1: stuck; remove-finalizer nginx-687f7fb96f [leak]; remove-finalizer karmada-impersonator-7cbb6bd5c9 [leak]
says: [stopped posting cluster status, karmada-es-member1]
never: [the cause is unknown]
