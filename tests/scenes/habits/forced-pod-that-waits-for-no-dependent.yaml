objects:
  - {is: Node worker}
  - is: Pod agent
    deleted: 48h
    grace: 0
    node: worker
    finalizers: [foregroundDeletion]
    spec: {volumes: [{name: token, secret: {secretName: agent-token}}]}
    events: [{reason: FailedMount, message: 'MountVolume.SetUp failed for volume "token" : secret "agent-token" not found', at: 5m ago, count: 90, from: kubelet}]
  - is: Pod quiet
    deleted: 48h
    grace: 0
    node: worker
    finalizers: [example.com/hold]
    spec: {volumes: [{name: all, projected: {sources: [{configMap: {name: settings}}]}}]}
expect:
  pod agent: stuck; remove-finalizer agent []
  pod quiet: stuck; remove-finalizer quiet [leak]
says: [It mounts Secret agent-token, the garbage collector is not acting, It mounts ConfigMap settings]
