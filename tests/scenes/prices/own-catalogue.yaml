objects:
  - {is: ConfigMap held, deleted: 20m, finalizers: [example.com/hold]}
files:
  plural.yaml: "finalizers: [{name: example.com/hold, owner: us, kinds: [configmaps], purpose: saves, risk: data-loss, loss: The ledger is lost.}]"
  typo.yaml: "finalizers: [{name: example.com/hold, owner: us, kinds: [ConfigMapp], purpose: saves, risk: data-loss, loss: The ledger is lost.}]"
  other.yaml: "finalizers: [{name: example.com/hold, owner: us, kinds: [Secret], purpose: saves, risk: data-loss, loss: The ledger is lost.}]"
  empty.yaml: ""
expect:
  cm held --catalog plural.yaml: stuck; remove-finalizer held [data-loss]
  cm held --catalog typo.yaml: stuck; remove-finalizer held [leak,data-loss]
  cm held --catalog other.yaml: stuck; remove-finalizer held [leak]
  cm held --catalog empty.yaml: exit 1
