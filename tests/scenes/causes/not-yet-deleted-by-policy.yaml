objects:
  - is: Namespace shop
    deleted: 20m
    status:
      conditions:
        - {type: NamespaceDeletionContentFailure, status: "True", message: 'admission webhook "guard.test" denied the request'}
  - {is: ConfigMap kept}
expect:
  ns shop: protected; delete kept [interrupt]
