objects:
  - {is: Deployment acme/archive-operator}
  - is: Archive.acme.test orders
    deleted: 40m
    finalizers: [acme.test/cleanup]
    status: {conditions: [{type: Deleting, status: "True", message: "deleting orders: uploaded 40 of 900 parts", lastTransitionTime: 20s ago}]}
  - is: Archive.acme.test error-logs
    deleted: 40m
    finalizers: [acme.test/cleanup]
    status: {conditions: [{type: Deleting, status: "True", message: "deleting error-logs: uploaded 40 of 900 parts", lastTransitionTime: 20s ago}]}
expect:
  archive orders: progressing; remove-finalizer orders [leak,interrupt]
  archive error-logs: progressing; remove-finalizer error-logs [leak,interrupt]
