# Source: https://github.com/openebs/zfs-localpv/issues/123
# Cause: The claim and its volume were deleted while a snapshot of the dataset exists, so the node agent's zfs destroy fails again and again.
# Fix: Delete the VolumeSnapshot shop/before-upgrade if it is no longer wanted, and the agent then finishes; removing the finalizer would leave the dataset on the pool.
# Verdict: stuck | protected
objects:
  - {is: Node worker-a}
  - {is: Node worker-b}
  - {is: Deployment openebs/openebs-zfs-controller}
  - is: Pod openebs/openebs-zfs-controller-5d8c7b6f9-j4p2s
    node: worker-a
    labels: {app: openebs-zfs-controller}
    log: |
      2026-01-01T01:00:00Z I0101 01:00:00.210 1 controller.go:260] received request to delete volume {pvc-41d7c2aa}
      2026-01-01T01:00:00Z I0101 01:00:00.244 1 volume.go:118] deprovisioned volume pvc-41d7c2aa
  - {is: DaemonSet openebs/openebs-zfs-node, spec: {selector: {matchLabels: {app: openebs-zfs-node}}}, status: {desiredNumberScheduled: 2, numberReady: 2, numberAvailable: 2}}
  - is: Pod openebs/openebs-zfs-node-2bq7f
    node: worker-a
    labels: {app: openebs-zfs-node}
    owners: [DaemonSet openebs/openebs-zfs-node]
    log: |
      2026-01-01T02:40:12Z I0101 02:40:12.301 1 volume.go:246] Successfully synced 'openebs/pvc-90be13f5'
  - is: Pod openebs/openebs-zfs-node-x6m9k
    node: worker-b
    labels: {app: openebs-zfs-node}
    owners: [DaemonSet openebs/openebs-zfs-node]
    log: |
      2026-01-01T02:59:19Z I0101 02:59:19.563 1 volume.go:136] Got update event for ZV zfspv-pool/pvc-41d7c2aa
      2026-01-01T02:59:19Z E0101 02:59:19.572 1 zfs_util.go:584] zfs: could not destroy volume zfspv-pool/pvc-41d7c2aa cmd [destroy zfspv-pool/pvc-41d7c2aa] error: cannot destroy 'zfspv-pool/pvc-41d7c2aa': filesystem has children
      2026-01-01T02:59:19Z use '-r' to destroy the following datasets:
      2026-01-01T02:59:19Z zfspv-pool/pvc-41d7c2aa@snapshot-7c05e9b1
      2026-01-01T02:59:19Z E0101 02:59:19.573 1 volume.go:251] error syncing 'openebs/pvc-41d7c2aa': exit status 1, requeuing
  - is: ZFSVolume.zfs.openebs.io openebs/pvc-41d7c2aa
    deleted: 2h
    finalizers: [zfs.openebs.io/finalizer]
    labels: {kubernetes.io/nodename: worker-b}
    writes: [{by: zfs-driver, at: 300h ago, finalizers: [zfs.openebs.io/finalizer]}]
    spec: {ownerNodeID: worker-b, poolName: zfspv-pool, volumeType: DATASET, capacity: "4294967296"}
    status: {state: Ready}
  - {is: ZFSSnapshot.zfs.openebs.io openebs/snapshot-7c05e9b1, finalizers: [zfs.openebs.io/finalizer], labels: {kubernetes.io/nodename: worker-b, openebs.io/persistent-volume: pvc-41d7c2aa}, status: {state: Ready}}
  - {is: VolumeSnapshot.snapshot.storage.k8s.io before-upgrade, spec: {source: {persistentVolumeClaimName: orders-data}}, status: {readyToUse: true, boundVolumeSnapshotContentName: snapcontent-7c05e9b1}}
  - {is: ZFSVolume.zfs.openebs.io openebs/pvc-90be13f5, finalizers: [zfs.openebs.io/finalizer], spec: {ownerNodeID: worker-a, poolName: zfspv-pool}, status: {state: Ready}}
expect:
  zfsvolume pvc-41d7c2aa -n openebs: stuck; remove-finalizer pvc-41d7c2aa [leak,interrupt]
says: [filesystem has children, snapshot-7c05e9b1]
