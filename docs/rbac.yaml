# Two ClusterRoles for kubectl unstick. A ClusterRoleBinding grants one everywhere, and a RoleBinding in one namespace.
---
# For listings, forecasts and dry runs. RBAC cannot grant metadata alone, so this also shows the values of Secrets.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kubectl-unstick-read
rules:
  # No `get` here: on "*" it would also open pods/exec and nodes/proxy. The plugin lists what it may not get.
  - apiGroups: ["*"]
    resources: ["*"]
    verbs: [list, watch]
  - apiGroups: [""]
    resources:
      - configmaps
      - namespaces
      - nodes
      - persistentvolumeclaims
      - persistentvolumes
      - pods
      - pods/log
      - secrets
      - serviceaccounts
      - services
    verbs: [get]
  - apiGroups: [apps, batch, apiextensions.k8s.io, admissionregistration.k8s.io, coordination.k8s.io, storage.k8s.io]
    resources: ["*"]
    verbs: [get]
  # Asks for a controller's rights, and stores nothing.
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews]
    verbs: [create]
---
# With the role above, for releases, repairs and rescues. Whoever may patch every object is an admin in all but name.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kubectl-unstick-release
rules:
  - apiGroups: ["*"]
    resources: ["*"]
    verbs: [patch, delete]
  - apiGroups: [""]
    resources: [namespaces/finalize]
    verbs: [update]
  # What a rescue makes again, and the Secret that holds its plan meanwhile.
  - apiGroups: [""]
    resources: [namespaces, persistentvolumeclaims, persistentvolumes, pods, secrets]
    verbs: [create]
  - apiGroups: [events.k8s.io]
    resources: [events]
    verbs: [create]
