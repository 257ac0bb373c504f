objects:
  - {is: PersistentVolumeClaim data-$n, copies: 6, spec: {volumeName: disk-$n}}
  - {is: PersistentVolume disk-$n, copies: 6, policy: Retain, claim: data-$n, deleted: 20m}
  - {is: Node worker}
  - {is: PersistentVolumeClaim used-$n, copies: 3, deleted: 20m}
  - {is: Pod user-$n, copies: 3, node: worker, claims: [used-$n]}
expect:
  pv: 6 in 1 groups
  pvc: 3 in 1 groups
