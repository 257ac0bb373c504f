# Source: https://github.com/IBM/ibm-spectrum-scale-csi/issues/246
# Cause: The node lost the label that the CSI DaemonSet selects, so no driver runs there to unmount the pod's volume.
# Fix: Put the label scale=true back on the node until the driver has unmounted the volume.
# Verdict: stuck
objects:
  - {is: Node worker-1, labels: {scale: "true"}}
  - {is: Node worker-2}
  - {is: CSINode.storage.k8s.io /worker-1, spec: {drivers: [{name: spectrumscale.csi.ibm.com, nodeID: worker-1}]}}
  - {is: CSINode.storage.k8s.io /worker-2, spec: {drivers: []}}
  - is: DaemonSet ibm-spectrum-scale-csi-driver/ibm-spectrum-scale-csi
    spec:
      selector: {matchLabels: {app: ibm-spectrum-scale-csi}}
      template: {metadata: {labels: {app: ibm-spectrum-scale-csi}}, spec: {nodeSelector: {scale: "true"}, containers: [{name: driver-registrar, args: ["--kubelet-registration-path=/var/lib/kubelet/plugins/spectrumscale.csi.ibm.com/csi.sock"]}]}}
    status: {desiredNumberScheduled: 1, currentNumberScheduled: 1, numberReady: 1, numberMisscheduled: 0}
    events: [{type: Normal, reason: SuccessfulDelete, message: "Deleted pod: ibm-spectrum-scale-csi-w6zp", at: 35m ago, from: daemonset-controller}]
  - is: Pod ibm-spectrum-scale-csi-driver/ibm-spectrum-scale-csi-k3vd
    node: worker-1
    labels: {app: ibm-spectrum-scale-csi}
    owners: [DaemonSet ibm-spectrum-scale-csi-driver/ibm-spectrum-scale-csi]
    log: |
      2026-01-01T02:35:04Z I0101 02:35:04.201133 1 nodeserver.go:112] NodeUnpublishVolume called for volume 7118;0A15;fileset=pvc-66ad03c9
      2026-01-01T02:59:30Z I0101 02:59:30.018840 1 identityserver.go:49] Probe called
  - {is: PersistentVolumeClaim shared, spec: {volumeName: pvc-66ad03c9, accessModes: [ReadWriteMany]}}
  - {is: PersistentVolume pvc-66ad03c9, policy: Delete, claim: shared, spec: {csi: {driver: spectrumscale.csi.ibm.com, volumeHandle: "7118;0A15;fileset=pvc-66ad03c9"}}}
  - is: Pod render-5b94-k6n
    node: worker-2
    deleted: 25m
    grace: 30
    claims: [shared]
    status: {phase: Running, containerStatuses: [{name: app, ready: false, restartCount: 0, state: {terminated: {exitCode: 0, reason: Completed, finishedAt: 25m ago}}}]}
    events: [{type: Normal, reason: Killing, message: Stopping container app, at: 25m ago, from: kubelet}]
  - {is: Pod web-6f7b-p2c, node: worker-2}
expect:
  pod render-5b94-k6n: stuck; force-delete render-5b94-k6n [leak,data-loss]
says: [worker-2, spectrumscale.csi.ibm.com]
