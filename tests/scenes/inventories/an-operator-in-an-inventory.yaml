objects:
  - {is: Deployment argocd/argocd-application-controller}
  - {is: Deployment acme/bucket-operator}
  - {is: Bucket.acme.test logs, finalizers: [acme.test/empty-bucket]}
  - is: Application.argoproj.io argocd/at-once
    finalizers: [resources-finalizer.argocd.argoproj.io]
    spec: {destination: {name: in-cluster}}
    status:
      resources:
        - {group: apps, kind: Deployment, namespace: acme, name: bucket-operator}
        - {group: acme.test, kind: Bucket, namespace: shop, name: logs}
  - is: Application.argoproj.io argocd/in-waves
    finalizers: [resources-finalizer.argocd.argoproj.io]
    spec: {destination: {name: in-cluster}}
    status:
      resources:
        - {group: apps, kind: Deployment, namespace: acme, name: bucket-operator}
        - {group: acme.test, kind: Bucket, namespace: shop, name: logs, syncWave: 2}
  - is: Application.argoproj.io argocd/itself
    finalizers: [resources-finalizer.argocd.argoproj.io]
    spec: {destination: {name: in-cluster}}
    status: {resources: [{group: apps, kind: Deployment, namespace: argocd, name: argocd-application-controller}]}
expect:
  application at-once -n argocd --forecast: 2 hang, 0 later, 0 destroyed, 2 waves
  application in-waves -n argocd --forecast: 0 hang, 0 later, 0 destroyed, 1 waves
  application itself -n argocd --forecast: 1 hang, 2 later, 0 destroyed, 0 waves
says: [may create them again]
