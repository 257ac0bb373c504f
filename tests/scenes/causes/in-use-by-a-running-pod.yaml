objects:
  - {is: Node worker}
  - {is: PersistentVolumeClaim data, disk: Delete, deleted: 40m}
  - {is: PersistentVolumeClaim kept, disk: Retain, deleted: 20m}
  - {is: Pod database, node: worker, claims: [data], owners: [StatefulSet database]}
  - {is: Pod archive, node: worker, claims: [kept]}
expect:
  pvc data: protected; delete database [interrupt,data-loss]
  pvc kept: protected; delete archive [interrupt]
  pvc kept --finalizer kubernetes.io/pvc-protection: protected; remove-finalizer kept [interrupt,data-loss]
  pvc --older-than 30m: protected
