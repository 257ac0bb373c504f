objects:
  - {is: Secret sh.helm.release.v1.app.v3, labels: {owner: helm, name: app, status: uninstalling}}
  - {is: Secret sh.helm.release.v1.other.v1, labels: {owner: helm, name: other, status: deployed}}
  - {is: Job app-cleanup, annotations: {helm.sh/hook: pre-delete}}
  - {is: Job app-migrate, annotations: {helm.sh/hook: pre-install}}
  - is: Pod app-cleanup-x2k
    owners: [Job app-cleanup]
    status:
      phase: Pending
      containerStatuses: [{state: {waiting: {reason: ImagePullBackOff, message: 'Back-off pulling image "tools:gone"'}}}]
  - {is: ConfigMap old/legacy.v1, labels: {owner: helm, name: legacy, status: uninstalling}}
expect:
  ns shop: not-deleting
  job app-cleanup: not-deleting
  ns old: not-deleting
says: [helm uninstall app waits for job/app-cleanup, ImagePullBackOff, the Helm release legacy has not finished]
never: [app-migrate, other]
