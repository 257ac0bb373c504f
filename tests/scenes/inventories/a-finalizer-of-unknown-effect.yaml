objects:
  - {is: Deployment acme/queue-operator}
  - {is: Queue.acme.test jobs, finalizers: [acme.test/tidy], status: {spools: [spool-a], parts: [{kind: ConfigMap, name: routes}]}}
  - {is: Queue.acme.test bare, finalizers: [acme.test/tidy]}
  - {is: StatefulSet jobs, owners: [Queue.acme.test jobs], spec: {volumeClaimTemplates: [{metadata: {name: data}}]}}
  - {is: Pod jobs-0, owners: [StatefulSet jobs], claims: [mounted]}
  - {is: PersistentVolumeClaim mounted, disk: Delete}
  - {is: PersistentVolumeClaim data-jobs-3, disk: Delete}
  - {is: PersistentVolumeClaim spool-a, disk: Delete}
  - {is: PersistentVolumeClaim data-jobs-old-0, disk: Delete}
  - {is: ConfigMap routes}
  - {is: Topic.mail.test lonely, finalizers: [kopf.zalando.org/KopfFinalizerMarker]}
files:
  known.yaml: "finalizers: [{name: acme.test/tidy, owner: the queue operator, controller: {workloads: [queue-operator]}, purpose: tidies, loss: Nothing., risk: leak, sparesData: true}]"
  lists.yaml: "finalizers: [{name: acme.test/tidy, owner: the queue operator, controller: {workloads: [queue-operator]}, purpose: tidies, loss: Nothing., risk: leak, deletes: {lists: [status.parts]}}]"
expect:
  queue jobs --forecast: 0 hang, 0 later, 3 destroyed, 1 waves
  queue bare --forecast --exit-code: exit 3
  queue bare --forecast --exit-code --allow data-loss: 0 hang, 0 later, 0 destroyed, 1 waves
  queue bare --forecast --exit-code --catalog known.yaml: 0 hang, 0 later, 0 destroyed, 1 waves
  queue jobs --forecast --exit-code --catalog lists.yaml: 0 hang, 0 later, 0 destroyed, 1 waves
  topic lonely --forecast: 1 hang, 0 later, 0 destroyed, 0 waves
says: [may destroy 3 disks, what the finalizer acme.test/tidy deletes is not known, configmap/routes]
never: [data-jobs-old-0]
