objects:
  - {is: Node worker}
  - is: Pod broker
    node: worker
    deleted: 21m
    grace: 3600
    spec: {containers: [{name: app, lifecycle: {preStop: {exec: {command: [drain]}}}}]}
expect:
  pod broker: progressing; force-delete broker [leak,interrupt]
