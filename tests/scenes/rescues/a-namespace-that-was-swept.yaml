# Its pod is being deleted now, but an earlier pass failed to do that, and went on with the rest.
objects:
  - is: Namespace shop
    deleted: 5m
    status:
      conditions:
        - {type: NamespaceDeletionDiscoveryFailure, status: "False", lastTransitionTime: 4m ago}
        - {type: NamespaceDeletionContentFailure, status: "False", lastTransitionTime: 10s ago}
  - {is: Node worker}
  - {is: Pod db, node: worker, deleted: 10s}
expect:
  ns shop --rescue: progressing; save shop []
never: [can still be taken back]
