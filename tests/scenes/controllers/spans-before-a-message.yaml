# The word "error" is in the context that the logger adds, with colours, and not in what the controller says.
objects:
  - {is: Node worker}
  - {is: Deployment acme/bucket-operator}
  - is: Pod acme/bucket-operator-1
    node: worker
    labels: {app: bucket-operator}
    log: "2026-01-01T02:59:50Z \e[32m INFO\e[0m reconciling object{object.ref=Bucket.v1.acme.test/logs.shop object.reason=error policy requested retry}: operator: Emptying the bucket: 3 of 900 objects"
  - {is: Bucket.acme.test logs, deleted: 45m, finalizers: [acme.test/empty-bucket]}
expect:
  bucket logs: progressing; remove-finalizer logs [leak,interrupt]
headline: ['"Emptying the bucket: 3 of 900 objects"']
