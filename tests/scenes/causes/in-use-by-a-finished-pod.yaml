objects:
  - {is: PersistentVolumeClaim data, disk: Delete, deleted: 20m}
  - {is: Pod import, node: worker, claims: [data], status: {phase: Succeeded}}
expect:
  pvc data: stuck; delete import []
