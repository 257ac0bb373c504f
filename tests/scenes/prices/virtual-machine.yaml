objects:
  - {is: Node lost, ready: false}
  - {is: VirtualMachineInstance.kubevirt.io db, deleted: 20m, finalizers: [example.com/hold], status: {nodeName: lost, phase: Running}}
  - {is: VirtualMachineInstance.kubevirt.io off, deleted: 20m, finalizers: [example.com/hold], status: {nodeName: lost, phase: Succeeded}}
expect:
  virtualmachineinstance db: stuck; remove-finalizer db [leak,data-loss]
  virtualmachineinstance off: stuck; remove-finalizer off [leak]
