objects:
  - is: Deployment storage/tank
    replicas: 0
    spec:
      template:
        spec:
          containers:
            - {name: plugin, image: "registry.acme.test/tank:v1", args: [--drivername=disk.test]}
            - {name: sidecar, image: "registry.acme.test/csi-provisioner:v5.0.1"}
  - is: PersistentVolume scratch
    deleted: 30m
    policy: Delete
    finalizers: [external-provisioner.volume.kubernetes.io/finalizer]
    annotations: {pv.kubernetes.io/provisioned-by: disk.test}
expect:
  pv scratch: stuck; remove-finalizer scratch [leak]
headline: [scaled to zero]
says: [Scale deployment/tank in storage to 1]
never: [not visible]
