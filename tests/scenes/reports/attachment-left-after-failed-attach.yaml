# Source: https://github.com/kubernetes-csi/external-attacher/issues/66
# Cause: An attach failed and nothing deleted its VolumeAttachment, so the attacher keeps its finalizer on the volume.
# Fix: Delete the leftover VolumeAttachment, and the attacher then releases the volume.
# Verdict: stuck
objects:
  - {is: Node worker}
  - {is: Node worker-b}
  - {is: Deployment kube-system/csi-gce-pd-controller}
  - is: Pod kube-system/csi-gce-pd-controller-58c7-m2d
    node: worker
    labels: {app: csi-gce-pd-controller}
    spec: {serviceAccountName: csi-controller-sa, containers: [{name: csi-attacher, image: "registry.acme.test/csi-attacher:v0.3.0"}]}
    log: |
      2026-01-01T02:16:02Z I0101 02:16:02.118200 1 csi_handler.go:91] Error processing "csi-5a90be13": failed to attach: rpc error: code = Internal desc = disk is not in the zone of instance worker-b
      2026-01-01T02:41:10Z I0101 02:41:10.551037 1 csi_handler.go:131] Attached "csi-0d77c2f4"
      2026-01-01T02:57:40Z I0101 02:57:40.330871 1 csi_handler.go:91] Error processing "csi-5a90be13": failed to attach: PersistentVolume "pvc-41d8f6b2" is marked for deletion
  - is: PersistentVolume pvc-41d8f6b2
    deleted: 40m
    policy: Delete
    finalizers: [external-attacher/com-google-csi-gcepd]
    annotations: {pv.kubernetes.io/provisioned-by: com.google.csi.gcepd}
    spec: {csi: {driver: com.google.csi.gcepd, volumeHandle: zone-a/pvc-41d8f6b2}, claimRef: {kind: PersistentVolumeClaim, namespace: shop, name: reports}}
    status: {phase: Released}
  - is: VolumeAttachment csi-5a90be13
    finalizers: [external-attacher/com-google-csi-gcepd]
    spec: {attacher: com.google.csi.gcepd, nodeName: worker-b, source: {persistentVolumeName: pvc-41d8f6b2}}
    status: {attached: false, attachError: {message: 'PersistentVolume "pvc-41d8f6b2" is marked for deletion', time: 2m ago}}
  - is: PersistentVolume pvc-b20c9e57
    policy: Delete
    claim: catalog
    finalizers: [kubernetes.io/pv-protection, external-attacher/com-google-csi-gcepd]
    spec: {csi: {driver: com.google.csi.gcepd, volumeHandle: zone-a/pvc-b20c9e57}}
  - {is: PersistentVolumeClaim catalog, spec: {volumeName: pvc-b20c9e57}}
  - {is: Pod catalog-0, node: worker, claims: [catalog]}
  - is: VolumeAttachment csi-0d77c2f4
    finalizers: [external-attacher/com-google-csi-gcepd]
    spec: {attacher: com.google.csi.gcepd, nodeName: worker, source: {persistentVolumeName: pvc-b20c9e57}}
    status: {attached: true}
expect:
  persistentvolume pvc-41d8f6b2: stuck; remove-finalizer pvc-41d8f6b2 [data-loss]
says: [csi-5a90be13]
