# The operator is a dependent of the object that needs it, so it goes only afterwards.
objects:
  - {is: Tenant.acme.test blue, finalizers: [acme.test/tenant], status: {id: t-1}, spec: {deletionPolicy: Orphan}}
  - {is: Deployment tenant-operator, owners: [Tenant.acme.test blue]}
  - {is: Secret cert}
  - {is: Deployment certs/issuer-operator}
  - {is: Issuer.certs.test web, finalizers: [certs.test/issuer], spec: {secretName: cert}}
expect:
  tenant blue --forecast --exit-code --allow data-loss: 0 hang, 0 later, 0 destroyed, 1 waves
  issuer/web secret/cert --forecast --exit-code --allow data-loss: 0 hang, 0 later, 0 destroyed, 2 waves
  tenant/blue deploy/tenant-operator --forecast: 1 hang, 0 later, 0 destroyed, 2 waves
