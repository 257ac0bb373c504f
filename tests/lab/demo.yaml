# The demo's objects. tests/demo adds their status, and deletes them.
apiVersion: v1
kind: Namespace
metadata: {name: shop}
---
apiVersion: v1
kind: Service
metadata:
  name: my-service
  namespace: shop
  annotations: {service.beta.kubernetes.io/azure-load-balancer-internal: "true"}
  finalizers: [service.kubernetes.io/load-balancer-cleanup]
spec:
  type: LoadBalancer
  ports: [{port: 80}]
---
apiVersion: v1
kind: Node
metadata: {name: worker-2}
---
apiVersion: v1
kind: Pod
metadata: {name: web, namespace: shop}
spec:
  nodeName: worker-2
  containers: [{name: web, image: web}]
---
apiVersion: v1
kind: Node
metadata: {name: worker-1}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: reports, namespace: shop}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 1Gi}}
---
apiVersion: v1
kind: Pod
metadata: {name: nightly-report, namespace: shop}
spec:
  nodeName: worker-1
  restartPolicy: Never
  containers: [{name: report, image: report}]
  volumes: [{name: reports, persistentVolumeClaim: {claimName: reports}}]
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.acme.test}
spec:
  group: acme.test
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
    - name: v1
      served: true
      storage: true
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
---
apiVersion: v1
kind: Namespace
metadata: {name: acme-system}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: widget-operator, namespace: acme-system}
spec:
  replicas: 0
  selector: {matchLabels: {app.kubernetes.io/name: widget-operator}}
  template:
    metadata: {labels: {app.kubernetes.io/name: widget-operator}}
    spec:
      containers: [{name: manager, image: widget-operator}]
---
apiVersion: v1
kind: Namespace
metadata: {name: staging}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: orders}
spec:
  accessModes: [ReadWriteOnce]
  capacity: {storage: 1Gi}
  storageClassName: fast
  persistentVolumeReclaimPolicy: Delete
  csi: {driver: disk.acme.test, volumeHandle: disk-0042}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: orders, namespace: shop}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 1Gi}}
  storageClassName: fast
---
apiVersion: v1
kind: Pod
metadata: {name: orders-db, namespace: shop}
spec:
  nodeName: worker-1
  containers: [{name: db, image: db}]
  volumes: [{name: orders, persistentVolumeClaim: {claimName: orders}}]
