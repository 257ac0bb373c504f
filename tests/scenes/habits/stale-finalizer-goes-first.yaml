objects:
  - {is: Deployment flux-system/tf-controller}
  - &stack
    is: Terraform.infra.contrib.fluxcd.io network
    deleted: 1h
    finalizers: [finalizers.tf.contrib.fluxcd.io, tf.dependency.of.orders-db]
    writes: [{by: tf-controller, at: 30h ago, finalizers: [finalizers.tf.contrib.fluxcd.io, tf.dependency.of.orders-db]}]
    status: {conditions: [{type: Ready, status: "False", reason: DeletionBlockedByDependants, message: "Deletion in progress, but blocked. Please delete orders-db to resume", lastTransitionTime: 59m ago}]}
  - {<<: *stack, is: Terraform.infra.contrib.fluxcd.io needed, finalizers: [finalizers.tf.contrib.fluxcd.io, tf.dependency.of.billing-db], status: {}}
  - {is: Terraform.infra.contrib.fluxcd.io billing-db}
  - {is: Deployment acme/bucket-operator}
  - {is: Bucket.acme.test logs, deleted: 1h, finalizers: [acme.test/empty-bucket, audit.uninstalled.example/record]}
expect:
  terraform network: stuck; remove-finalizer network [leak,interrupt]
  terraform needed: protected; remove-finalizer needed [leak,interrupt]
  bucket logs: stuck; remove-finalizer logs [leak]
says: [DeletionBlockedByDependants, "Finalizer tf.dependency.of.orders-db", "Finalizer audit.uninstalled.example/record", billing-db]
