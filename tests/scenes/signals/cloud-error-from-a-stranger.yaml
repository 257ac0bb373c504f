objects:
  - is: Service web
    deleted: 20m
    finalizers: [service.kubernetes.io/load-balancer-cleanup]
    status: {loadBalancer: {ingress: [{ip: 203.0.113.7}]}}
    events:
      - reason: SyncLoadBalancerFailed
        from: cost-reporter
        at: 2m ago
        message: >-
          LinkedAuthorizationFailed: The client 'stranger' does not have permission to perform
          action 'Microsoft.Network/virtualNetworks/subnets/join/action' on the linked scope(s) '/subscriptions/1'
expect:
  svc web: stuck; remove-finalizer web [leak]
never: [--assignee stranger]
