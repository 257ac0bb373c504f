objects:
  - {is: GatewayClass.gateway.networking.k8s.io /envoy, deleted: 20m, finalizers: [gateway-exists-finalizer.gateway.networking.k8s.io]}
  - {is: Gateway.gateway.networking.k8s.io edge, spec: {gatewayClassName: envoy}}
expect:
  gatewayclass envoy: protected; remove-finalizer envoy [leak,interrupt]
