objects:
  - {is: Node worker}
  - is: Pod trainer
    deleted: 20m
    node: worker
    status: {containerStatuses: [{name: app, state: {terminated: {exitCode: 0}}}]}
    events:
      - {reason: FailedPrepareDynamicResources, message: "plugin name gpu.acme.test not found in the list of registered DRA plugins", at: 25m ago, from: kubelet}
      - {reason: Unhealthy, message: Readiness probe failed, at: 19m ago, from: kubelet}
  - {is: Pod etcd-worker, deleted: 20m, node: worker, annotations: {kubernetes.io/config.mirror: abc}}
expect:
  pod trainer: stuck; force-delete trainer [leak]
  pod etcd-worker: stuck; force-delete etcd-worker [leak]
says: [registered DRA plugins, mirrors a static pod]
never: [a volume or its network, Readiness probe]
