# Its pods took some seconds to delete, so the conditions of its one report differ in time.
objects:
  - is: Namespace shop
    deleted: 30s
    status:
      conditions:
        - {type: NamespaceDeletionDiscoveryFailure, status: "True", lastTransitionTime: 25s ago}
        - {type: NamespaceDeletionContentFailure, status: "False", lastTransitionTime: 20s ago}
  - {is: Node worker}
  - {is: Pod db, node: worker, deleted: 20s}
expect:
  ns shop --rescue: progressing; save shop []; release shop []; recreate shop []; await-calm shop []
