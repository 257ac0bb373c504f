# Source: https://github.com/harvester/harvester/pull/3508
# Cause: An upgrade replaced the wrangler handler with Harvester's own finalizer, so the running controller does its cleanup but never removes the old finalizer from VMs made before.
# Fix: Remove only wrangler.cattle.io/VMController.UnsetOwnerOfPVCs (the instance and disks are already gone), or upgrade to the release that drops it.
# Verdict: stuck
objects:
  - {is: Node worker}
  - {is: Deployment harvester-system/harvester, annotations: {deployment.kubernetes.io/revision: "2"}}
  - is: Pod harvester-system/harvester-6f9b8-c2xlp
    node: worker
    labels: {app: harvester}
    spec: {serviceAccountName: harvester, containers: [{name: apiserver, image: "rancher/harvester:v1.1.2-rc1"}]}
    status: {startTime: 20h ago}
    log: |
      2026-01-01T02:30:11Z level=info msg="syncing the setting auto-disk-provision-paths"
      2026-01-01T02:55:42Z level=info msg="Event(v1.ObjectReference{Kind:\"Node\", Name:\"worker\"}): type: 'Normal' reason: 'Synced'"
  - {is: Deployment harvester-system/virt-controller}
  - is: Pod harvester-system/virt-controller-5d44c-7gq9s
    node: worker
    labels: {app: virt-controller}
    log: |
      2026-01-01T02:58:00Z {"component":"virt-controller","level":"info","msg":"TSC Freqency node update status: 0 updated, 0 skipped, 0 errors","pos":"nodetopologyupdater.go:47"}
  - {is: Deployment cattle-system/rancher}
  - is: VirtualMachine.kubevirt.io web-old
    deleted: 70m
    finalizers: [wrangler.cattle.io/VMController.UnsetOwnerOfPVCs]
    labels: {harvesterhci.io/creator: harvester}
    writes:
      - {by: harvester, at: 900h ago, finalizers: [wrangler.cattle.io/VMController.UnsetOwnerOfPVCs]}
      - {by: Go-http-client, at: 69m ago, status: [conditions, printableStatus]}
    spec: {runStrategy: RerunOnFailure}
    status: {printableStatus: Terminating, conditions: [{type: Ready, status: "False", reason: VMINotExists, message: VMI does not exist, lastTransitionTime: 69m ago}]}
  - is: VirtualMachine.kubevirt.io web-new
    finalizers: [harvesterhci.io/VMController.UnsetOwnerOfPVCs]
    labels: {harvesterhci.io/creator: harvester}
    writes:
      - {by: harvester, at: 5h ago, finalizers: [harvesterhci.io/VMController.UnsetOwnerOfPVCs]}
    status: {printableStatus: Running, ready: true}
  - {is: VirtualMachineInstance.kubevirt.io web-new, owners: [VirtualMachine.kubevirt.io web-new], status: {phase: Running}}
expect:
  virtualmachine web-old: stuck; remove-finalizer web-old [leak]
says: [wrangler.cattle.io/VMController.UnsetOwnerOfPVCs]
