objects:
  - {is: Node up, outOfService: true}
  - {is: Node down, ready: false, outOfService: true}
  - {is: PersistentVolumeClaim data, disk: Retain}
  - {is: Pod on-up, deleted: 20m, node: up, claims: [data]}
  - {is: Pod on-down, deleted: 20m, node: down, claims: [data]}
  - {is: Pod inline, deleted: 20m, node: up, spec: {volumes: [{name: share, nfs: {server: files, path: /a}}]}}
expect:
  pod on-up: stuck; force-delete on-up [leak,data-loss]
  pod on-down: stuck; force-delete on-down [leak]
  pod inline: stuck; force-delete inline [leak,data-loss]
