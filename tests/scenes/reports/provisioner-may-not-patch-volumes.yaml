# Source: https://github.com/kubernetes-csi/csi-driver-nfs/issues/721
# Cause: The newer provisioner sidecar deletes the share and then patches its finalizer off the volume, but the driver's ClusterRole lacks patch on persistentvolumes.
# Fix: Add the verb patch on persistentvolumes to nfs-external-provisioner-role, which frees this volume and all later ones.
# Verdict: stuck
objects:
  - {is: Node worker}
  - {is: Deployment kube-system/csi-nfs-controller}
  - is: Pod kube-system/csi-nfs-controller-d96cc-m7xvs
    node: worker
    labels: {app: csi-nfs-controller}
    spec: {serviceAccountName: csi-nfs-controller-sa, containers: [{name: csi-provisioner, image: "registry.k8s.io/sig-storage/csi-provisioner:v5.0.1"}, {name: nfs, image: "registry.k8s.io/sig-storage/nfsplugin:v4.8.0"}]}
    log: |
      2026-01-01T02:52:09Z I0101 02:52:09.410221 1 controller.go:955] successfully created PV pvc-22bb7c10 for PVC uploads and csi volume name nfs.acme.test#export#pvc-22bb7c10##
      2026-01-01T02:58:35Z I0101 02:58:35.967933 1 controller.go:1599] "Failed to remove finalizer for persistentvolume" PV="pvc-11aa4f2e" err="persistentvolumes \"pvc-11aa4f2e\" is forbidden: User \"system:serviceaccount:kube-system:csi-nfs-controller-sa\" cannot patch resource \"persistentvolumes\" in API group \"\" at the cluster scope"
      2026-01-01T02:58:35Z I0101 02:58:35.967980 1 controller.go:1007] "Retrying syncing volume" key="pvc-11aa4f2e" failures=13
      2026-01-01T02:58:35Z E0101 02:58:35.968011 1 controller.go:1025] error syncing volume "pvc-11aa4f2e": persistentvolumes "pvc-11aa4f2e" is forbidden: User "system:serviceaccount:kube-system:csi-nfs-controller-sa" cannot patch resource "persistentvolumes" in API group "" at the cluster scope
  - {is: ServiceAccount kube-system/csi-nfs-controller-sa}
  - {is: Lease kube-system/nfs-csi-k8s-io, spec: {holderIdentity: worker, leaseDurationSeconds: 15, renewTime: 3s ago}}
  - {is: DaemonSet kube-system/csi-nfs-node}
  - {is: Deployment kube-system/snapshot-controller}
  - is: PersistentVolume pvc-11aa4f2e
    deleted: 30m
    policy: Delete
    finalizers: [external-provisioner.volume.kubernetes.io/finalizer]
    annotations: {pv.kubernetes.io/provisioned-by: nfs.csi.k8s.io}
    writes:
      - {by: csi-provisioner, at: 4h ago, finalizers: [external-provisioner.volume.kubernetes.io/finalizer]}
      - {by: kube-controller-manager, at: 30m ago, status: [phase]}
    spec: {storageClassName: nfs-csi, claimRef: {kind: PersistentVolumeClaim, namespace: shop, name: scratch}, csi: {driver: nfs.csi.k8s.io, volumeHandle: "nfs.acme.test#export#pvc-11aa4f2e##"}}
    status: {phase: Released}
  - {is: PersistentVolumeClaim uploads, disk: Delete}
denied:
  - {user: "system:serviceaccount:kube-system:csi-nfs-controller-sa", verbs: [patch, update], resources: [persistentvolumes]}
expect:
  persistentvolume pvc-11aa4f2e: stuck; remove-finalizer pvc-11aa4f2e [leak]
says: [csi-nfs-controller-sa, patch]
