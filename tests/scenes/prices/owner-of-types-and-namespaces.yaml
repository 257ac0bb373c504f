objects:
  - &held {is: ProviderRevision.pkg.crossplane.io /aws, deleted: 20m, finalizers: [revision.pkg.crossplane.io]}
  - {is: CustomResourceDefinition buckets.acme.test, defines: Bucket, owners: [ProviderRevision.pkg.crossplane.io /aws]}
  - {is: Bucket.acme.test logs}
  - {<<: *held, is: ProviderRevision.pkg.crossplane.io /unused}
  - {is: CustomResourceDefinition queues.acme.test, defines: Queue, owners: [ProviderRevision.pkg.crossplane.io /unused]}
  - {is: Tenant.acme.test /blue, deleted: 20m, finalizers: [example.com/hold]}
  - {is: Namespace blue, owners: [Tenant.acme.test /blue]}
  - {is: ConfigMap blue/settings}
  - {is: ConfigMap stack, deleted: 20m, finalizers: [example.com/hold]}
  - {is: Bucket.acme.test photos, finalizers: [acme.test/empty-bucket], owners: [ConfigMap stack]}
types:
  - {apiVersion: acme.test/v1, kind: Queue, plural: queues, namespaced: true}
expect:
  providerrevision aws: stuck; remove-finalizer aws [leak,data-loss]
  providerrevision unused: stuck; remove-finalizer unused [leak]
  tenant blue: stuck; remove-finalizer blue [leak,data-loss]
  cm stack: stuck; remove-finalizer stack [leak,data-loss]
