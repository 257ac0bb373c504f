# Source: https://github.com/liqotech/liqo/issues/1009
# Cause: Each liqo-route pod puts a finalizer with its node's address on the TunnelEndpoint; one node was scaled away, so nothing is left to remove its finalizer.
# Fix: Check that no node has the address 10.20.0.6 any more and remove that one finalizer (its routes went with the node), then upgrade Liqo.
# Verdict: stuck
objects:
  - {is: Node worker-a, status: {addresses: [{type: InternalIP, address: 10.20.0.4}]}}
  - {is: Node worker-b, status: {addresses: [{type: InternalIP, address: 10.20.0.5}]}}
  - is: DaemonSet liqo/liqo-route
    spec: {selector: {matchLabels: {app: liqo-route}}}
    status: {desiredNumberScheduled: 2, currentNumberScheduled: 2, numberReady: 2, numberAvailable: 2}
  - is: Pod liqo/liqo-route-4hx9d
    node: worker-a
    labels: {app: liqo-route}
    owners: [DaemonSet liqo/liqo-route]
    spec: {serviceAccountName: liqo-route, hostNetwork: true}
    status: {hostIP: 10.20.0.4, podIP: 10.20.0.4}
    log: |
      2026-01-01T02:10:01Z I0101 02:10:01.114 1 routeOperator.go:131] 5f1c2d3e -> route for destination {10.41.0.0/16} correctly removed
  - is: Pod liqo/liqo-route-t8w2n
    node: worker-b
    labels: {app: liqo-route}
    owners: [DaemonSet liqo/liqo-route]
    spec: {serviceAccountName: liqo-route, hostNetwork: true}
    status: {hostIP: 10.20.0.5, podIP: 10.20.0.5}
    log: |
      2026-01-01T02:10:01Z I0101 02:10:01.171 1 routeOperator.go:131] 5f1c2d3e -> route for destination {10.41.0.0/16} correctly removed
  - {is: Deployment liqo/liqo-gateway}
  - is: Pod liqo/liqo-gateway-7f6b9c5d8-m2r4k
    node: worker-a
    labels: {app: liqo-gateway}
    log: |
      2026-01-01T02:10:02Z I0101 02:10:02.006 1 tunnel-operator.go:305] 5f1c2d3e -> vpn connection correctly closed
  - is: TunnelEndpoint.net.liqo.io liqo-tenant-east/tun-endpoint-9zq4c
    deleted: 50m
    finalizers: [liqo-route.10.20.0.6.net.liqo.io]
    labels: {clusterID: 5f1c2d3e}
    writes: [{by: liqonet, at: 72h ago, finalizers: [liqo-route.10.20.0.6.net.liqo.io]}]
    spec: {clusterID: 5f1c2d3e, backendType: wireguard, remotePodCIDR: 10.41.0.0/16}
  - {is: TunnelEndpoint.net.liqo.io liqo-tenant-west/tun-endpoint-b7k1s, finalizers: [liqo-gateway.net.liqo.io, liqo-route.10.20.0.4.net.liqo.io, liqo-route.10.20.0.5.net.liqo.io]}
expect:
  tunnelendpoint tun-endpoint-9zq4c -n liqo-tenant-east: stuck; remove-finalizer tun-endpoint-9zq4c [leak]
says: [liqo-route.10.20.0.6.net.liqo.io]
