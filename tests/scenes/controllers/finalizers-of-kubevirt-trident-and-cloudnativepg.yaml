objects:
  - {is: VirtualMachineInstance.kubevirt.io web, deleted: 40m, finalizers: [kubevirt.io/foregroundDeleteVirtualMachine]}
  - {is: TridentVolume.trident.netapp.io data, deleted: 40m, finalizers: [trident.netapp.io]}
  - {is: DatabaseRole.postgresql.cnpg.io reader, deleted: 40m, finalizers: [cnpg.io/deleteRole]}
expect:
  virtualmachineinstance web: stuck; remove-finalizer web [data-loss]
  tridentvolume data: stuck; remove-finalizer data [leak]
  databaserole reader: stuck; remove-finalizer reader [leak]
says: [virt-controller, Trident, CloudNativePG]
