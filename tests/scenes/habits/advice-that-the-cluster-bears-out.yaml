objects:
  - is: Role.iam.acme.test app
    deleted: 1h
    finalizers: [acme.test/role]
    annotations: {acme.test/last-error: "User: arn:aws:sts::1:assumed-role/nodes/i is not authorized to perform: s3:PutObject on resource: arn:aws:s3:::secrets/key"}
  - {is: Node worker, deleted: 1h, finalizers: [karpenter.sh/termination]}
  - {is: Pod for-a-day, node: worker, annotations: {karpenter.sh/do-not-disrupt: 24h}, status: {startTime: 2h ago}}
  - {is: Pod expired, node: worker, annotations: {karpenter.sh/do-not-disrupt: 30m}, status: {startTime: 2h ago}}
  - {is: Pod other-tool, node: worker, annotations: {cluster-autoscaler.kubernetes.io/safe-to-evict: "false"}}
  - {is: Node healthy}
  - {is: Pod writer, deleted: 1h, node: healthy, claims: [data]}
  - is: Namespace old
    deleted: 1h
    status: {conditions: [{type: NamespaceDeletionContentFailure, status: "True", message: "etcd: permission denied"}]}
  - {is: ConfigMap old/left}
  - {is: ConfigMap guarded, deleted: 1h, finalizers: [example.com/hold]}
failures:
  - {verbs: [patch], name: guarded, code: 403, message: "configmaps \"guarded\" is forbidden: policy 'stamp' with binding 'stamp-all' denied request: no such key: team"}
expect:
  role app: stuck; remove-finalizer app [leak]
  node worker: protected; remove-finalizer worker [leak,interrupt]
  pod writer: stuck; force-delete writer [leak,data-loss]
  ns old: stuck; delete left []
  cm guarded: protected; remove-finalizer guarded [leak,interrupt]
says: ["for-a-day in shop: still runs: its annotation", "(expired and other-tool): still runs, and has not", the policy stamp denies]
never: [put-role-policy, out-of-service, safe-to-evict]
