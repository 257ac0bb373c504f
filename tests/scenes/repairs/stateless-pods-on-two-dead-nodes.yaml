objects:
  - {is: Node dead$n, copies: 2, ready: false}
  - {is: Pod a-$n, copies: 2, node: dead$n, deleted: 40m}
  - {is: Pod b-$n, copies: 2, node: dead$n, deleted: 40m}
expect:
  pods --field-selector spec.nodeName=dead1: stuck; force-delete a-1 [leak] / stuck; force-delete b-1 [leak]
  pods a-1 a-2 --repair: stuck; fence-node dead1 [cluster-wide] / stuck; fence-node dead2 [cluster-wide]
  pods a-1 --field-selector spec.nodeName=dead1: exit 2
