objects:
  - {is: Pod api, node: worker, deleted: 20m}
  - {is: Pod young, node: worker, deleted: 5s}
failures:
  - {resources: [nodes], code: 403, message: forbidden}
expect:
  pod api: unknown; force-delete api [leak]
  pod young: unknown; force-delete young [leak,interrupt]
