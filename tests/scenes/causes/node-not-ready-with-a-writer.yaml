objects:
  - {is: Node lost, ready: false}
  - {is: Node fenced, ready: false, outOfService: true}
  - {is: Pod db-0, node: lost, deleted: 20m, claims: [data-0]}
  - {is: Pod db-1, node: fenced, deleted: 20m, claims: [data-1]}
expect:
  pod db-0: stuck; force-delete db-0 [leak,data-loss]
  pod db-1: stuck; force-delete db-1 [leak]
