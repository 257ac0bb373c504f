# Finalizers on volumes, claims and snapshots, and those of storage systems.
finalizers:
  # Kubernetes

  - name: kubernetes.io/pvc-protection
    owner: the claim protection controller
    controller: &controller-manager
      leases: [kube-controller-manager]
      namespace: kube-system
      hidden: true
    purpose: keeps the claim while a pod uses it, even a pod that has finished
    loss: The claim vanishes under its pods, and with reclaim policy Delete the disk and its data go too.
    risk: data-loss
    fix: Delete the pods that use the claim, if they are no longer needed. To keep the data, first set the volume's reclaim policy to Retain.
    source: kubernetes/kubernetes pkg/volume/util/finalizer.go

  - name: kubernetes.io/pv-protection
    owner: the volume protection controller
    controller: *controller-manager
    purpose: keeps the volume while it is bound to a claim
    loss: The claim loses its volume, and Kubernetes forgets the disk behind it.
    risk: data-loss
    fix: If the volume is still needed, leave it, as it keeps working. Otherwise delete its claim, which with reclaim policy Delete also destroys the data.
    source: kubernetes/kubernetes pkg/volume/util/finalizer.go

  - name: kubernetes.io/pv-controller
    owner: the persistent volume controller
    controller: *controller-manager
    purpose: deletes the disk behind the volume when its reclaim policy is Delete
    loss: The disk and its data stay in the storage system, and may keep billing.
    risk: leak
    advice:
      - when: failing
        fix: Once that error is corrected, the disk and its data are deleted.
    leaks: disk
    events: [VolumeFailedDelete]
    source: kubernetes/component-helpers storage/volume/pv_helpers.go

  - name: kubernetes.io/vac-protection
    owner: the VolumeAttributesClass protection controller
    controller: *controller-manager
    purpose: keeps the class while a volume or a claim names it
    loss: Volumes and claims that name the class are left pointing at nothing.
    risk: leak
    fix: Move those claims to another VolumeAttributesClass.
    usedBy:
      - {resource: persistentvolumeclaims, field: spec.volumeAttributesClassName}
      - {resource: persistentvolumeclaims, field: status.currentVolumeAttributesClassName}
      - {resource: persistentvolumeclaims, field: status.modifyVolumeStatus.targetVolumeAttributesClassName}
      - {resource: persistentvolumes, field: spec.volumeAttributesClassName}
    sparesData: true
    source: kubernetes/kubernetes pkg/controller/volume/vacprotection/vac_protection_controller.go

  # CSI drivers

  - name: external-provisioner.volume.kubernetes.io/finalizer
    owner: the CSI driver's provisioner
    controller: &provisioner
      leases: ["{driver}"]
      sidecar: csi-provisioner
      hidden: true
    purpose: deletes the disk behind the volume when its reclaim policy is Delete
    loss: The disk and its data stay in the storage system, and may keep billing.
    risk: leak
    advice:
      - when: failing
        fix: Once that error is corrected, the disk and its data are deleted.
    leaks: disk
    events: [VolumeFailedDelete]
    source: kubernetes-sigs/sig-storage-lib-external-provisioner controller/controller.go

  - name: provisioner.storage.kubernetes.io/cloning-protection
    owner: the CSI driver's provisioner
    controller: *provisioner
    purpose: keeps the claim while another claim is being cloned from it
    loss: A clone that has not finished loses its source.
    risk: leak
    fix: Let the Pending claims that are cloned from this one finish, or delete them.
    sparesData: true
    source: kubernetes-csi/external-provisioner pkg/controller/clone_controller.go

  - name: provisioner.storage.kubernetes.io/volumesnapshot-as-source-protection
    owner: the CSI driver's provisioner
    controller: *provisioner
    purpose: keeps the snapshot while a volume is being restored from it
    loss: A restore that has not finished loses its source.
    risk: leak
    fix: Let the Pending claims that restore from this snapshot finish. If there are none, the provisioner has left this finalizer behind.
    sparesData: true
    source: kubernetes-csi/external-provisioner pkg/controller/controller.go

  - name: external-attacher/*
    owner: the CSI driver's attacher
    controller:
      leases: ["external-attacher-leader-{driver}"]
      sidecar: csi-attacher
      hidden: true
    purpose: waits until the disk is detached from its node
    loss: The disk may stay attached while Kubernetes takes it for free, so the next attach can fail or two nodes can write to it.
    risk: data-loss
    fix: Keep the PersistentVolume until it is detached, because detaching needs it.
    sparesData: true
    source: kubernetes-csi/external-attacher pkg/controller/util.go

  # Snapshots

  - name: snapshot.storage.kubernetes.io/volumesnapshot-bound-protection
    owner: the snapshot controller
    controller: &snapshot-controller
      workloads: [snapshot-controller, "*-snapshot-controller"]
      leases: [snapshot-controller-leader]
      hidden: true
    purpose: deletes the snapshot's VolumeSnapshotContent, if its policy is Delete, and waits until it is gone
    loss: The VolumeSnapshotContent and the snapshot in the storage system may stay behind.
    risk: leak
    advice:
      - when: running
        fix: Find out what holds the VolumeSnapshotContent named in status.boundVolumeSnapshotContentName.
    leaks: snapshot
    source: kubernetes-csi/external-snapshotter pkg/utils/util.go

  - name: snapshot.storage.kubernetes.io/volumesnapshot-as-source-protection
    owner: the snapshot controller
    controller: *snapshot-controller
    purpose: keeps the snapshot while a claim is being restored from it
    loss: A restore that has not finished loses its source.
    risk: leak
    fix: Let the Pending claims that restore from this snapshot finish, or delete them.
    sparesData: true
    source: kubernetes-csi/external-snapshotter pkg/utils/util.go

  - name: snapshot.storage.kubernetes.io/pvc-as-source-protection
    owner: the snapshot controller
    controller: *snapshot-controller
    purpose: keeps the claim while a snapshot of it is not ready
    loss: A snapshot that is still being taken loses its source.
    risk: leak
    fix: Let this claim's snapshots finish, and delete those that will never be ready.
    sparesData: true
    source: kubernetes-csi/external-snapshotter pkg/utils/util.go

  - name: snapshot.storage.kubernetes.io/volumesnapshot-in-group-protection
    owner: the snapshot controller
    controller: *snapshot-controller
    purpose: keeps the snapshot while the group snapshot that it belongs to exists
    loss: The group snapshot is left with a member missing.
    risk: leak
    fix: If the whole group should go, delete its VolumeGroupSnapshot. The other snapshots in the group go with it.
    sparesData: true
    source: kubernetes-csi/external-snapshotter pkg/utils/util.go

  - name: snapshot.storage.kubernetes.io/volumesnapshotcontent-bound-protection
    owner: the CSI driver's snapshotter
    controller:
      leases: ["external-snapshotter-leader-{driver}"]
      sidecar: csi-snapshotter
      hidden: true
    purpose: waits for its VolumeSnapshot to be deleted, then deletes the stored snapshot if the policy is Delete
    loss: The snapshot stays in the storage system, and a VolumeSnapshot that is still bound to it can no longer be restored.
    risk: leak
    leaks: snapshot
    events: [SnapshotDeleteError]
    source: kubernetes-csi/external-snapshotter pkg/utils/util.go

  - name: groupsnapshot.storage.kubernetes.io/*
    owner: the snapshot controller
    controller:
      workloads: [snapshot-controller]
      leases: [snapshot-controller-leader]
      hidden: true
    purpose: deletes the group's snapshots, in the cluster and, if the policy is Delete, in the storage system
    loss: The group snapshot and its members may stay in the storage system.
    risk: leak
    leaks: group snapshot
    source: kubernetes-csi/external-snapshotter pkg/utils/util.go

  # Rook

  - name: cephcluster.ceph.rook.io
    owner: the Rook operator
    controller: &rook
      workloads: [rook-ceph-operator]
      labels: {app: rook-ceph-operator}
    purpose: keeps the Ceph cluster while pools, filesystems or volumes depend on it
    loss: The Ceph daemons are deleted with it, so its data goes offline and mounted volumes hang.
    risk: data-loss
    fix: If the deletion was an accident, leave the finalizer and restore the cluster with the kubectl-rook-ceph plugin. If it was meant, first remove what the DeletionIsBlocked condition names.
    source: rook/rook pkg/operator/ceph/controller/finalizer.go

  - name: "*.ceph.rook.io"
    owner: the Rook operator
    controller: *rook
    purpose: removes what this object stands for from Ceph, and refuses while that holds data
    loss: Rook stops managing it, so its data may be stranded in Ceph or go offline.
    risk: data-loss
    fix: The rook.io/force-deletion annotation is no safe way out, as it destroys the data.
    source: rook/rook pkg/operator/ceph/controller/finalizer.go

  - name: ceph.rook.io/disaster-protection
    owner: the Rook operator
    controller: *rook
    purpose: keeps the Ceph monitors' keys and addresses until the CephCluster is deleted
    loss: The keys and addresses needed to recover the Ceph cluster are lost.
    risk: data-loss
    fix: Back up the Secret rook-ceph-mon and the ConfigMap rook-ceph-mon-endpoints. Leave both in place for as long as the Ceph cluster is needed.
    protects: the keys and addresses needed to recover the Ceph cluster
    sparesData: true
    source: rook/rook pkg/operator/ceph/cluster/mon/mon.go

  # Trident

  - name: trident.netapp.io
    owner: Trident's controller
    controller:
      workloads: [trident-controller, trident-csi]
    purpose: keeps Trident's record of a volume, backend or node until Trident has let go of it
    loss: Trident forgets it, and what it stands for stays on the storage system.
    risk: leak
    source: NetApp/trident cli/k8s_client/k8s_client.go
