objects:
  - {is: ConfigMap one, deleted: 20m, finalizers: [example.com/hold]}
  - {is: ConfigMap two, deleted: 20m, finalizers: [example.com/other]}
  - {is: Pod web, deleted: 20m, node: vanished}
expect:
  --cause finalizer: 2 in 2 groups
  pods --all --cause Node-Gone: stuck; force-delete web [leak]
  --cause finalizers: exit 2
  --cause 12345: exit 2
  -n shpo: 0 in 0 groups
  cm --all -n shpo: 0 in 0 groups
  cm one two --finalizer example.com/hold: exit 1
  cm --all --finalizer example.com/hold: stuck; remove-finalizer one [leak] / stuck
