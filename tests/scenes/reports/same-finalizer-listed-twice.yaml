# Source: https://github.com/topolvm/topolvm/issues/310
# Cause: The claim's manifest already held TopoLVM's finalizer and its webhook added it again; the controller silently waits until only one finalizer is left, which never happens.
# Fix: Remove one of the two identical entries, after which the controller removes the other and the volume is deleted, and take the finalizer out of the manifest.
# Verdict: stuck
objects:
  - {is: Node worker}
  - {is: Deployment topolvm-system/topolvm-controller}
  - is: Pod topolvm-system/topolvm-controller-67b9f8c5d4-n7s3q
    node: worker
    labels: {app: topolvm-controller}
    spec: {serviceAccountName: topolvm-controller}
    log: |
      2026-01-01T02:41:07Z {"level":"info","logger":"driver.controller","msg":"CreateVolume called","name":"pvc-c83f51e2","device_class":"ssd","required":1073741824}
      2026-01-01T02:41:08Z {"level":"info","logger":"LogicalVolume","msg":"end k8s.LogicalVolume","volume_id":"6a2e90d4"}
      2026-01-01T02:59:00Z {"level":"info","logger":"driver.identity","msg":"Probe","req":""}
  - {is: DaemonSet topolvm-system/topolvm-node, spec: {selector: {matchLabels: {app: topolvm-node}}}, status: {desiredNumberScheduled: 1, numberReady: 1, numberAvailable: 1}}
  - {is: Pod topolvm-system/topolvm-node-f2d8w, node: worker, labels: {app: topolvm-node}, owners: [DaemonSet topolvm-system/topolvm-node]}
  - is: PersistentVolumeClaim uploads
    disk: Delete
    deleted: 30m
    finalizers: [topolvm.cybozu.com/pvc, topolvm.cybozu.com/pvc]
    annotations:
      volume.beta.kubernetes.io/storage-provisioner: topolvm.cybozu.com
      kubectl.kubernetes.io/last-applied-configuration: '{"apiVersion":"v1","kind":"PersistentVolumeClaim","metadata":{"finalizers":["kubernetes.io/pvc-protection","topolvm.cybozu.com/pvc"],"name":"uploads","namespace":"shop"},"spec":{"storageClassName":"topolvm-provisioner"}}'
    writes: [{by: kubectl-client-side-apply, at: 5h ago, finalizers: [topolvm.cybozu.com/pvc]}]
    spec: {storageClassName: topolvm-provisioner, accessModes: [ReadWriteOnce]}
  - {is: PersistentVolumeClaim cache, disk: Delete, finalizers: [kubernetes.io/pvc-protection, topolvm.cybozu.com/pvc], spec: {storageClassName: topolvm-provisioner}}
  - {is: Pod cache-0, node: worker, claims: [cache]}
expect:
  persistentvolumeclaim uploads: stuck; remove-finalizer uploads [leak,data-loss]
says: [topolvm.cybozu.com/pvc]
