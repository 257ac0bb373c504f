objects:
  - {is: Secret.acme.test keys, deleted: 20m, finalizers: [example.com/hold]}
  - {is: VolumeAttachment.acme.test one, deleted: 20m, finalizers: [example.com/hold]}
  - {is: Namespace.acme.test queue, deleted: 20m, finalizers: [example.com/hold]}
  - is: Service.serving.k8s.io web
    deleted: 20m
    finalizers: [example.com/hold]
    status: {conditions: [{type: Ready, status: "False", reason: CleanupFailed, message: cannot delete the route, lastTransitionTime: 5m ago}]}
expect:
  secrets.acme.test keys: stuck; remove-finalizer keys [leak]
  volumeattachments.acme.test one: stuck; remove-finalizer one [leak]
  namespaces.acme.test queue: stuck; remove-finalizer queue [leak]
  services.serving.k8s.io web: stuck; remove-finalizer web [leak]
