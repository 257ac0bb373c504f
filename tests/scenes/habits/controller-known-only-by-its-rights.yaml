# No name, Lease or field manager leads to the controller. A role that names the type does.
objects:
  - {is: Widget.acme.test blue, deleted: 40m, finalizers: [acme.test/cleanup]}
  - {is: Deployment platform/atlas, replicas: 0, spec: {template: {spec: {serviceAccountName: atlas}}}}
  - {is: Deployment platform/portal, spec: {template: {spec: {serviceAccountName: portal}}}}
  - is: ClusterRole.rbac.authorization.k8s.io /atlas
    rules: [{apiGroups: [acme.test], resources: [widgets, widgets/status], verbs: [get, list, watch, update]}]
  - is: ClusterRole.rbac.authorization.k8s.io /portal
    rules: [{apiGroups: [acme.test], resources: [widgets], verbs: [create, update]}]
  - is: ClusterRoleBinding.rbac.authorization.k8s.io /atlas
    roleRef: {kind: ClusterRole, name: atlas}
    subjects: [{kind: ServiceAccount, namespace: platform, name: atlas}]
  - is: ClusterRoleBinding.rbac.authorization.k8s.io /portal
    roleRef: {kind: ClusterRole, name: portal}
    subjects: [{kind: ServiceAccount, namespace: platform, name: portal}]
expect:
  widget blue: stuck; remove-finalizer blue [leak]
says: [(atlas) is scaled to zero]
wide: [by its service account's rights]
never: [portal]
