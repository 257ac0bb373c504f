objects:
  - {is: Deployment argocd/argocd-application-controller}
  - {is: Deployment argocd/argocd-repo-server}
  - {is: Secret argocd/argocd-secret}
  - {is: AppProject.argoproj.io argocd/team}
  - {is: Application.argoproj.io argocd/a-parent-that-heals}
  - is: Application.argoproj.io argocd/shop
    finalizers: [resources-finalizer.argocd.argoproj.io]
    spec: {project: team, destination: {name: in-cluster}}
    status: {resources: [{kind: ConfigMap, namespace: shop, name: settings}]}
  - {is: ConfigMap settings}
expect:
  deploy,secret,appproject,application --all -n argocd --forecast: 1 hang, 0 later, 0 destroyed, 2 waves
  application/shop appproject/team -n argocd --forecast: 1 hang, 0 later, 0 destroyed, 2 waves
says: ["1. Delete 2 applications, while", applications.argoproj.io a-parent-that-heals shop]
