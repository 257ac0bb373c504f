objects:
  - {is: Node dead1, ready: false}
  - {is: Pod web-$n, copies: 54, node: dead1, deleted: 40m}
  - {is: Pod db-0, node: dead1, deleted: 40m, claims: [data]}
  - {is: PersistentVolumeClaim data, disk: Retain}
  - {is: VolumeAttachment csi-1, spec: {nodeName: dead1, source: {persistentVolumeName: pv-data}}, status: {attached: true}}
  - {is: Pod agent, node: dead1, owners: [DaemonSet agent], spec: {tolerations: [{operator: Exists}]}}
expect:
  node dead1 --exit-code: not-deleting
  node dead1 --repair: not-deleting; fence-node dead1 [cluster-wide,data-loss]
  pod db-0: stuck; force-delete db-0 [leak,data-loss]
says: [55 pods are Terminating on it]
never: [pod/agent, Nothing would hold]
