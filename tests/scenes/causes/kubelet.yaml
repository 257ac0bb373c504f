objects:
  - {is: Node worker}
  - is: Pod api
    node: worker
    deleted: 20m
    spec: {volumes: [{name: keys, secret: {secretName: never}}]}
    events: [{reason: FailedKillPod, message: failed to destroy network for sandbox, count: 90, at: 1m ago, from: kubelet}]
expect:
  pod api: stuck; force-delete api [leak]
