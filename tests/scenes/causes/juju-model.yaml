objects:
  - {is: Namespace shop, labels: {model.juju.is/name: shop}}
  - is: Pod db-0
    node: worker
    spec: {containers: [{name: charm}]}
    log: 'ERROR hook "config-changed" (via dispatch) failed: exit status 1'
  - {is: PersistentVolumeClaim db-data, disk: Delete}
expect:
  ns shop: not-deleting
says: [--force --no-wait --release-storage]
