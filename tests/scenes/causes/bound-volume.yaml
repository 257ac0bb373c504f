objects:
  - {is: PersistentVolume disk, policy: Delete, claim: data, deleted: 20m}
  - {is: PersistentVolumeClaim data, spec: {volumeName: disk}}
expect:
  pv disk: protected; remove-finalizer disk [interrupt,data-loss]
