objects:
  - {is: Node worker, ready: false}
  - {is: Deployment web, deleted: 20m, finalizers: [foregroundDeletion]}
  - {is: ReplicaSet web-1, deleted: 20m, finalizers: [foregroundDeletion], owners: [Deployment web]}
  - {is: Pod web-1-a, node: worker, deleted: 20m, owners: [ReplicaSet web-1]}
expect:
  deploy web: stuck; force-delete web-1-a [leak]
  deploy web --finalizer foregroundDeletion: stuck; remove-finalizer web [leak]
