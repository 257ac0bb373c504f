# Three namespaces from one template hang for one reason, each with a disk and a few other objects.
objects:
  - {is: Namespace pr-20$n, deleted: 3h, copies: 3}
  - {is: Node worker, ready: false}
  - {is: Pod pr-20$n/etl, node: worker, deleted: 3h, grace: 30, copies: 3}
  - {is: PersistentVolumeClaim pr-20$n/uploads-$n, disk: Delete, copies: 3}
  - {is: ConfigMap pr-20$n/settings, copies: 3}
expect:
  ns pr-201 pr-202 pr-203: stuck; force-delete etl [leak] / stuck; force-delete etl [leak] / stuck; force-delete etl [leak]
  ns: 3 in 1 groups
says: ["(pr-201/etl, pr-202/etl and pr-203/etl)"]
