objects:
  - {is: Deployment argocd/argocd-application-controller}
  - {is: ConfigMap live/held, deleted: 1h, finalizers: [example.com/hold]}
  - {is: Namespace dying, deleted: 1h}
  - {is: ConfigMap dying/held, deleted: 1h, finalizers: [example.com/hold]}
  - {is: Deployment web}
  - {is: Pod web-1, owners: [Deployment web], deleted: 1h, grace: 0, finalizers: [example.com/hold]}
  - {is: Application.argoproj.io argocd/live, finalizers: &prunes [resources-finalizer.argocd.argoproj.io], status: {resources: [{kind: Namespace, name: live}]}}
  - {is: Application.argoproj.io argocd/dying, finalizers: *prunes, status: {resources: [{kind: Namespace, name: dying}]}}
  - {is: Application.argoproj.io argocd/web, finalizers: *prunes, status: {resources: [{group: apps, kind: Deployment, namespace: shop, name: web}]}}
expect:
  application live -n argocd --forecast: 3 hang, 0 later, 0 destroyed, 0 waves
  application dying -n argocd --forecast: 3 hang, 0 later, 0 destroyed, 0 waves
  application web -n argocd --forecast: 1 hang, 0 later, 0 destroyed, 0 waves
