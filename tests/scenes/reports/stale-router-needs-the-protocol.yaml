# Source: https://github.com/hashicorp/consul-api-gateway/pull/14
# Cause: Consul refuses to delete the service-defaults entry, because a router that the gateway left in Consul after its HTTPRoute was deleted still needs that service to speak http.
# Fix: Delete the leftover service-router consul-api-gateway_edge_cart-route in Consul (and upgrade the gateway); the controller then finishes by itself.
# Verdict: stuck | protected
types: [{apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute, plural: httproutes, namespaced: true}]
objects:
  - {is: Node worker}
  - {is: Deployment consul/consul-controller}
  - is: Pod consul/consul-controller-7b5d8c6f4-r9x2l
    node: worker
    labels: {app: consul-controller}
    spec: {serviceAccountName: consul-controller}
    log: |
      2026-01-01T02:57:12Z INFO controller.servicedefaults deletion event {"request": "shop/cart"}
      2026-01-01T02:57:12Z ERROR controller.servicedefaults Reconciler error {"reconciler group": "consul.hashicorp.com", "reconciler kind": "ServiceDefaults", "name": "cart", "namespace": "shop", "error": "deleting config entry from consul: Unexpected response code: 500 (rpc error making call: discovery chain \"consul-api-gateway_edge_cart-route\" uses inconsistent protocols; service \"cart\" has \"tcp\" which is not \"http\")"}
      2026-01-01T02:58:40Z INFO controller.servicedefaults config entry updated {"request": "shop/search", "request-time": "4.1ms"}
  - {is: Deployment consul/consul-api-gateway-controller}
  - is: Pod consul/consul-api-gateway-controller-64f9b-t5c8d
    node: worker
    labels: {app: consul-api-gateway-controller}
    log: |
      2026-01-01T02:36:05Z [INFO] consul-api-gateway-server.state: deleting route: id=http-shop/cart-route
  - {is: Gateway.gateway.networking.k8s.io edge, spec: {gatewayClassName: consul-api-gateway}}
  - is: ServiceDefaults.consul.hashicorp.com cart
    deleted: 22m
    finalizers: [finalizers.consul.hashicorp.com]
    spec: {protocol: http}
    status:
      conditions:
        - type: Synced
          status: "False"
          reason: ConsulAgentError
          lastTransitionTime: 3m ago
          message: 'deleting config entry from consul: Unexpected response code: 500 (rpc error making call: discovery chain "consul-api-gateway_edge_cart-route" uses inconsistent protocols; service "cart" has "tcp" which is not "http")'
  - {is: ServiceDefaults.consul.hashicorp.com search, finalizers: [finalizers.consul.hashicorp.com], spec: {protocol: http}, status: {conditions: [{type: Synced, status: "True"}]}}
  - {is: ServiceRouter.consul.hashicorp.com search, finalizers: [finalizers.consul.hashicorp.com], status: {conditions: [{type: Synced, status: "True"}]}}
expect:
  servicedefaults cart: stuck; remove-finalizer cart [leak]
says: [consul-api-gateway_edge_cart-route, inconsistent protocols]
