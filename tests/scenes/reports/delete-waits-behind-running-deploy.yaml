# Source: https://github.com/carvel-dev/kapp-controller/issues/69
# Cause: kapp-controller is still inside a kapp deploy that waits for a Deployment whose image does not exist, and sees the deletion only when that wait times out after 15 minutes.
# Fix: Wait about six more minutes for the deploy to time out and the controller to delete the app; removing the finalizer would leave the Deployment behind.
# Verdict: progressing
objects:
  - {is: Node worker}
  - {is: Deployment kapp-controller/kapp-controller}
  - is: Pod kapp-controller/kapp-controller-7c9b6d5f48-v6h3d
    node: worker
    labels: {app: kapp-controller}
    spec: {serviceAccountName: kapp-controller-sa}
    log: |
      2026-01-01T02:51:00Z {"level":"info","logger":"kc.controller.ar","msg":"Started deploy","request":"shop/storefront"}
      2026-01-01T02:59:20Z {"level":"info","logger":"kc.controller.ar","msg":"Completed deploy","request":"shop/mailer"}
      2026-01-01T02:59:55Z {"level":"info","logger":"kc.controller.ar","msg":"Updating status","request":"shop/storefront","desc":"flushing: flush all"}
  - {is: ServiceAccount deployer}
  - is: App.kappctrl.k14s.io storefront
    deleted: 7m
    finalizers: [finalizers.kapp-ctrl.k14s.io/delete]
    writes:
      - {by: kapp-controller, at: 9m ago, finalizers: [finalizers.kapp-ctrl.k14s.io/delete]}
      - {by: kapp-controller, at: 5s ago, status: [conditions, deploy, friendlyDescription]}
    spec: {serviceAccountName: deployer, syncPeriod: 10s, template: [{ytt: {}}], deploy: [{kapp: {}}]}
    status:
      friendlyDescription: Reconciling
      conditions: [{type: Reconciling, status: "True"}]
      deploy:
        finished: false
        startedAt: 9m ago
        updatedAt: 5s ago
        stdout: |
          2:59:55AM: ---- waiting on 1 changes [0/1 done] ----
          2:59:55AM: ongoing: reconcile deployment/web (apps/v1) namespace: shop
          2:59:55AM:  ^ Waiting for 1 unavailable replicas
  - {is: ConfigMap storefront-ctrl, labels: {kapp.k14s.io/is-app: ""}, data: {spec: '{"labelKey":"kapp.k14s.io/app","labelValue":"1767235860000000000"}'}}
  - {is: Deployment web, labels: {kapp.k14s.io/app: "1767235860000000000"}, status: {readyReplicas: 0, availableReplicas: 0, unavailableReplicas: 1}}
  - is: Pod web-58d6c7b9f4-g8l5z
    node: worker
    labels: {app: web, kapp.k14s.io/app: "1767235860000000000"}
    status: {phase: Pending, conditions: [{type: Ready, status: "False"}], containerStatuses: [{name: web, ready: false, restartCount: 0, state: {waiting: {reason: ImagePullBackOff, message: 'Back-off pulling image "registry.acme.test/web:v9"'}}}]}
  - {is: App.kappctrl.k14s.io mailer, finalizers: [finalizers.kapp-ctrl.k14s.io/delete], status: {friendlyDescription: Reconcile succeeded}}
expect:
  app storefront: progressing; remove-finalizer storefront [leak,interrupt]
says: [kapp-controller, Waiting for 1 unavailable replicas]
