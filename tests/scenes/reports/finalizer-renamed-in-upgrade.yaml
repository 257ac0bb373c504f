# Source: https://github.com/foundation-model-stack/multi-nic-cni/issues/74
# Cause: The pool was restored with the finalizer name of the old release, and the upgraded operator only removes the new name.
# Fix: Remove finalizers.cidr.multinic.fms.io from the pool, and drop it from the saved manifests.
# Verdict: stuck
objects:
  - {is: Node worker}
  - {is: Deployment multi-nic-cni-operator/multi-nic-cni-operator-controller-manager}
  - is: Pod multi-nic-cni-operator/multi-nic-cni-operator-controller-manager-84f6-z9j
    node: worker
    labels: {app: multi-nic-cni-operator-controller-manager}
    spec: {serviceAccountName: multi-nic-cni-operator-controller-manager, containers: [{name: manager, image: "registry.acme.test/multi-nic-cni-controller:v1.0.3"}]}
    log: |
      2026-01-01T01:00:12Z INFO Starting workers {"controller": "ippool", "controllerGroup": "multinic.fms.io", "worker count": 1}
      2026-01-01T02:25:00Z INFO controllers.CIDR Finalized fabric-a
      2026-01-01T02:50:12Z INFO controllers.HostInterface worker's interfaces are unchanged
  - is: IPPool.multinic.fms.io /fabric-a-192.168.0.0-26
    deleted: 35m
    finalizers: [finalizers.cidr.multinic.fms.io]
    writes:
      - {by: kubectl-client-side-apply, at: 2h ago, finalizers: [finalizers.cidr.multinic.fms.io]}
    spec: {netAttachDef: fabric-a, hostName: worker, interfaceName: eth1, podCIDR: 192.168.0.0/26, vlanCIDR: 192.168.0.0/18, allocations: []}
  - is: IPPool.multinic.fms.io /fabric-b-192.168.64.0-26
    finalizers: [finalizers.ippool.multinic.fms.io]
    writes:
      - {by: manager, at: 1h ago, finalizers: [finalizers.ippool.multinic.fms.io]}
    spec: {netAttachDef: fabric-b, hostName: worker, interfaceName: eth2, podCIDR: 192.168.64.0/26, vlanCIDR: 192.168.64.0/18, allocations: []}
  - is: CIDR.multinic.fms.io /fabric-b
    finalizers: [finalizers.cidr.multinic.fms.io]
    writes:
      - {by: manager, at: 1h ago, finalizers: [finalizers.cidr.multinic.fms.io]}
expect:
  ippool fabric-a-192.168.0.0-26: stuck; remove-finalizer fabric-a-192.168.0.0-26 [leak]
says: [finalizers.cidr.multinic.fms.io, finalizers.ippool.multinic.fms.io]
