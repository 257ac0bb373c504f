objects:
  - {is: Namespace shop, deleted: 20m, status: {conditions: [{type: NamespaceContentRemaining, status: "False"}]}}
  - {is: Node worker, ready: false}
  - {is: Pod web, node: worker, deleted: 20m}
  - {is: ConfigMap held, finalizers: [example.com/hold]}
  - {is: PersistentVolumeClaim data, disk: Delete}
expect:
  ns shop: stuck; force-delete web [leak]
