objects:
  - is: DBInstance.rds.services.k8s.aws orders
    deleted: 20m
    finalizers: [finalizers.rds.services.k8s.aws/DBInstance]
    status: {conditions: [{type: ACK.Terminal, status: "True", message: please disable deletion protection}]}
expect:
  dbinstance orders: protected; remove-finalizer orders [leak,interrupt]
