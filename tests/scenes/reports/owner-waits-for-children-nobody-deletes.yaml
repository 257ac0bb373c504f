# Source: https://github.com/ngrok/ngrok-operator/issues/401
# Cause: The controller waits for the Service's TCPEdge and Tunnel to go but never deletes them, and the garbage collector will not while the Service exists.
# Fix: Delete the owned TCPEdge and Tunnel by hand, after which the controller releases the Service; then upgrade the controller.
# Verdict: stuck
fault: a wait for objects that nobody deletes is called protection
objects:
  - {is: Node worker}
  - {is: Deployment ngrok/ngrok-ingress-controller-manager}
  - is: Pod ngrok/ngrok-ingress-controller-manager-7f6c5-v9b3h
    node: worker
    labels: {app: ngrok-ingress-controller-manager}
    spec: {serviceAccountName: ngrok-ingress-controller}
    log: |
      2026-01-01T02:59:47Z {"level":"info","logger":"controllers.service","msg":"Service still owns ngrok resources, waiting for deletion...","service":{"name":"chat","namespace":"shop"}}
      2026-01-01T02:59:50Z {"level":"debug","logger":"drivers.tunnel","msg":"heartbeat received","obj":"csess","latency_ms":19}
      2026-01-01T02:59:52Z {"level":"info","logger":"controllers.service","msg":"Service still owns ngrok resources, waiting for deletion...","service":{"name":"chat","namespace":"shop"}}
      2026-01-01T02:59:52Z {"level":"Level(-5)","msg":"Reconcile done, requeueing after 5s","controller":"service","controllerKind":"Service","Service":{"name":"chat","namespace":"shop"},"namespace":"shop","name":"chat"}
  - is: Service chat
    deleted: 42m
    finalizers: [k8s.ngrok.com/finalizer]
    spec: {type: LoadBalancer, loadBalancerClass: ngrok, selector: {app: chat}, ports: [{port: 9000, protocol: TCP}]}
    status: {loadBalancer: {ingress: [{hostname: 5.tcp.acme.test, ports: [{port: 24114, protocol: TCP}]}]}}
  - is: TCPEdge.ingress.k8s.ngrok.com chat-h6x4p
    finalizers: [k8s.ngrok.com/finalizer]
    owners: [Service chat]
    status: {id: edgtcp_0001, hostports: ["5.tcp.acme.test:24114"]}
  - is: Tunnel.ingress.k8s.ngrok.com chat-r2m8d
    finalizers: [k8s.ngrok.com/finalizer]
    owners: [Service chat]
    spec: {forwardsTo: "chat.shop.svc.cluster.local:9000"}
  - {is: Ingress web, finalizers: [k8s.ngrok.com/finalizer], spec: {ingressClassName: ngrok}}
  - {is: Tunnel.ingress.k8s.ngrok.com web-80-c5t7k, finalizers: [k8s.ngrok.com/finalizer], owners: [Ingress web]}
expect:
  service chat: stuck; remove-finalizer chat [leak,interrupt]
says: [still owns ngrok resources, chat-h6x4p, chat-r2m8d]
