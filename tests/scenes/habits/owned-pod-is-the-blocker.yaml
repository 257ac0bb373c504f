objects:
  - {is: Node lost, ready: false}
  - {is: Deployment kubevirt/virt-controller}
  - {is: VirtualMachineInstance.kubevirt.io db, deleted: 20m, finalizers: [foregroundDeleteVirtualMachine], status: {nodeName: lost}}
  - {is: Pod virt-launcher-db, deleted: 20m, node: lost, claims: [disk], owners: [VirtualMachineInstance.kubevirt.io db]}
  - {is: Deployment acme/queue-operator}
  - {is: Queue.acme.test jobs, deleted: 20m, finalizers: [acme.test/drain]}
  - {is: StatefulSet jobs, owners: [Queue.acme.test jobs]}
  - {is: Pod jobs-0, deleted: 20m, node: lost, owners: [StatefulSet jobs]}
expect:
  virtualmachineinstance db: stuck; force-delete virt-launcher-db [leak,data-loss]
  queue jobs: stuck; force-delete jobs-0 [leak,data-loss]
never: [reinstall]
