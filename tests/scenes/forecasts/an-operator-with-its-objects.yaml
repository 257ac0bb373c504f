objects:
  - {is: Deployment bucket-operator}
  - {is: CustomResourceDefinition buckets.acme.test, defines: Bucket}
  - {is: Bucket.acme.test logs-$n, copies: 3, finalizers: [acme.test/empty-bucket], status: {arn: "arn:aws:s3:::logs-$n"}}
  - {is: Bucket.acme.test prod/invoices-$n, copies: 40, finalizers: [acme.test/empty-bucket]}
  - {is: PersistentVolumeClaim data, disk: Delete}
  - is: Service web
    finalizers: [service.kubernetes.io/load-balancer-cleanup]
    spec: {type: LoadBalancer}
    status: {loadBalancer: {ingress: [{ip: 203.0.113.7}]}}
expect:
  ns shop --forecast: 4 hang, 40 later, 5 destroyed, 2 waves
  ns shop --forecast --exit-code --allow data-loss: exit 3
  deploy bucket-operator: not-deleting
  ns shop: not-deleting
  svc web --forecast --exit-code: 0 hang, 0 later, 1 destroyed, 1 waves
  pvc --all --forecast --exit-code: exit 3
  pvc data --forecast --exit-code --allow data-loss: 0 hang, 0 later, 1 destroyed, 1 waves
  buckets -n prod --forecast: 0 hang, 0 later, 0 destroyed, 1 waves
  svc wbe --forecast: exit 1
  --forecast: exit 2
says: [disk disk-of-pv-data, load balancer 203.0.113.7, would leave 43 buckets to hang later]
never: [Nothing would hold]
