objects:
  - {is: Deployment acme/bucket-operator, replicas: 0, labels: {argocd.argoproj.io/instance: platform}}
  - {is: HorizontalPodAutoscaler acme/operator, spec: {scaleTargetRef: {kind: Deployment, name: bucket-operator}}}
  - {is: HorizontalPodAutoscaler acme/other, spec: {scaleTargetRef: {kind: Deployment, name: other}}}
  - {is: Bucket.acme.test logs, deleted: 45m, finalizers: [acme.test/empty-bucket]}
  - {is: Bucket.acme.test prod/invoices, deleted: 3h, finalizers: [acme.test/empty-bucket]}
  - {is: Bucket.acme.test prod/alive, finalizers: [acme.test/empty-bucket]}
  - {is: ConfigMap unrelated, deleted: 45m, finalizers: [example.com/hold]}
expect:
  bucket logs: stuck; remove-finalizer logs [leak]
  bucket logs --repair: stuck; start-controller bucket-operator [cluster-wide,data-loss]
  cm unrelated --repair: stuck
says: [bucket/invoices in prod, Argo CD application platform, horizontalpodautoscaler/operator]
never: [alive, horizontalpodautoscaler/other]
