# Source: https://github.com/kubeovn/kube-ovn/issues/4243
# Cause: The NetworkAttachmentDefinition was deleted first, so a gone pod's IP object was never released and the Subnet still counts one address in use.
# Fix: Find the leftover IP object that names this subnet, check that its pod is gone, and delete it; the controller then releases the Subnet.
# Verdict: stuck
types: [{apiVersion: k8s.cni.cncf.io/v1, kind: NetworkAttachmentDefinition, plural: network-attachment-definitions, namespaced: true}]
fault: a leftover is taken for a live user
objects:
  - {is: Node worker}
  - {is: Deployment kube-system/kube-ovn-controller}
  - is: Pod kube-system/kube-ovn-controller-79c6d-w5r8h
    node: worker
    labels: {app: kube-ovn-controller}
    spec: {serviceAccountName: ovn}
    log: |
      2026-01-01T02:54:00Z I0101 02:54:00.114201 13 gc.go:341] start to gc logical switch port
      2026-01-01T02:58:23Z E0101 02:58:23.001854 13 subnet.go:921] inconsistency detected in status of subnet storage-net : subnet storage-net has 1 v4 ip in use, while the v4 using ip range is empty
      2026-01-01T02:58:23Z E0101 02:58:23.001927 13 subnet.go:246] error syncing 'storage-net': subnet storage-net has 1 v4 ip in use, while the v4 using ip range is empty, requeuing
      2026-01-01T02:59:05Z I0101 02:59:05.530114 13 pod.go:578] handle add/update pod shop/web-5b9c7-n6p1s
  - is: Subnet.kubeovn.io /storage-net
    deleted: 25m
    finalizers: [kube-ovn-controller]
    spec: {protocol: IPv4, provider: storage.shop, cidrBlock: 198.51.100.0/24, gateway: 198.51.100.1}
    status: {v4usingIPs: 1, v4usingIPrange: "", v4availableIPs: 252, conditions: [{type: Validated, status: "True", reason: ValidateLogicalSwitchSuccess}]}
  - is: IP.kubeovn.io /uploader.shop.storage.shop
    finalizers: [kube-ovn-controller]
    labels: {ovn.kubernetes.io/subnet: storage-net}
    spec: {subnet: storage-net, namespace: shop, podName: uploader, nodeName: worker, v4IpAddress: 198.51.100.2}
  - {is: Subnet.kubeovn.io /ovn-default, finalizers: [kube-ovn-controller], spec: {default: true, provider: ovn, cidrBlock: 10.16.0.0/16}, status: {v4usingIPs: 1}}
  - {is: IP.kubeovn.io /web-5b9c7-n6p1s.shop, labels: {ovn.kubernetes.io/subnet: ovn-default}, spec: {subnet: ovn-default, namespace: shop, podName: web-5b9c7-n6p1s, v4IpAddress: 10.16.0.9}}
  - {is: Pod web-5b9c7-n6p1s, node: worker}
expect:
  subnet storage-net: stuck; remove-finalizer storage-net [leak,interrupt]
says: [1 v4 ip in use, uploader.shop.storage.shop]
