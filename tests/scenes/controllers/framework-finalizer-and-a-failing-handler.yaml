# Every operator that is built with kopf has this finalizer. Its rights tell which one this is.
objects:
  - {is: Node worker}
  - {is: Deployment vault/librarian, spec: {template: {spec: {serviceAccountName: librarian}}}}
  - {is: Pod vault/librarian-1, node: worker, labels: {app: librarian}, spec: {serviceAccountName: librarian}}
  - is: ClusterRole.rbac.authorization.k8s.io /librarian
    rules: [{apiGroups: [tape.test], resources: [archives], verbs: [get, list, watch, patch]}]
  - is: ClusterRoleBinding.rbac.authorization.k8s.io /librarian
    roleRef: {kind: ClusterRole, name: librarian}
    subjects: [{kind: ServiceAccount, namespace: vault, name: librarian}]
  - is: Archive.tape.test books
    deleted: 1h
    finalizers: [kopf.zalando.org/KopfFinalizerMarker]
    annotations:
      kopf.zalando.org/recall: '{"started":"2026-01-01T02:00:00+00:00","purpose":"delete","retries":41,"success":false,"failure":false,"message":"tape library LTO-7 has no free drive"}'
expect:
  archive books: stuck; remove-finalizer books [leak]
headline: [librarian, tape library LTO-7 has no free drive]
never: [not visible, Many operators share this name]
wide: ['"retries"']
