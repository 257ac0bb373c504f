{apiVersion: v1, kind: Namespace, metadata: {name: acme-system}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: shop}}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: bucket-operator, namespace: acme-system}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: bucket-operator}
rules:
  - {apiGroups: [storage.acme.test], resources: [buckets], verbs: [get, list, watch, patch]}
  - {apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions], verbs: [list, watch]}
  - {apiGroups: [""], resources: [events], verbs: [create]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: bucket-operator}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: bucket-operator}
subjects: [{kind: ServiceAccount, name: bucket-operator, namespace: acme-system}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: bucket-operator, namespace: acme-system}
spec:
  selector: {matchLabels: {app: bucket-operator}}
  template:
    metadata: {labels: {app: bucket-operator}}
    spec:
      serviceAccountName: bucket-operator
      # The lab runs without the admission plugin that adds this.
      volumes: [{name: kube-api-access, projected: {sources: [{serviceAccountToken: {path: token}}]}}]
      containers: [{name: app, image: bucket-operator}]
