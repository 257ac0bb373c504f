objects:
  - is: Service web
    deleted: 20m
    finalizers: [service.kubernetes.io/load-balancer-cleanup]
    status: {loadBalancer: {ingress: [{ip: 203.0.113.7}]}}
    events:
      - reason: SyncLoadBalancerFailed
        at: 2m ago
        count: 212
        message: >-
          failed to delete load balancer: LinkedAuthorizationFailed: The client 'c0ffee' does not have permission to perform
          action 'Microsoft.Network/virtualNetworks/subnets/join/action' on the linked scope(s) '/subscriptions/1/subnets/apps'
expect:
  svc web: stuck; remove-finalizer web [leak]
