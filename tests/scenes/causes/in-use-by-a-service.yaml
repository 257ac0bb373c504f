objects:
  - &range {is: ServiceCIDR used, deleted: 20m, finalizers: [networking.k8s.io/service-cidr-finalizer], spec: {cidrs: [10.1.0.0/24]}}
  - {<<: *range, is: ServiceCIDR unused, spec: {cidrs: [10.2.0.0/24]}}
  - {is: Service legacy, spec: {clusterIPs: [10.1.0.9]}}
expect:
  servicecidr used: protected; remove-finalizer used [leak,interrupt]
  servicecidr unused: stuck; remove-finalizer unused []
