# A field manager is named after its program. Here that is one container of a workload with another name.
objects:
  - is: StatefulSet storage/tank
    spec:
      replicas: 0
      template:
        spec:
          serviceAccountName: tank
          containers:
            - {name: plugin, image: "registry.acme.test/tank:v1"}
            - {name: sidecar, image: "registry.acme.test/sidecars/disk-sweeper:v4"}
  - {is: Deployment storage/dashboard, spec: {template: {spec: {serviceAccountName: tank}}}}
  - is: ClusterRole.rbac.authorization.k8s.io /tank
    rules: [{apiGroups: [""], resources: [configmaps], verbs: [get, list, watch, patch]}]
  - is: ClusterRoleBinding.rbac.authorization.k8s.io /tank
    roleRef: {kind: ClusterRole, name: tank}
    subjects: [{kind: ServiceAccount, namespace: storage, name: tank}]
  - is: ConfigMap layout
    deleted: 20m
    finalizers: [volumes.acme.test/finalizer]
    writes: [{by: disk-sweeper, at: 9h ago, finalizers: [volumes.acme.test/finalizer]}]
expect:
  configmap layout: stuck; remove-finalizer layout [leak]
headline: [(tank) is scaled to zero]
never: [dashboard]
