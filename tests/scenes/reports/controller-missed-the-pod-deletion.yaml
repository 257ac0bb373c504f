# Source: https://github.com/agones-dev/agones/issues/2360
# Cause: Unknown from the cluster: the pod is gone and the controller is healthy and silent; the thread's explanation is that it read a stale pod cache and never looked at this GameServer again.
# Fix: Look at the agones-controller log, see that the pod is gone, then make the controller look again (touch the object or restart it) or remove the finalizer.
# Verdict: stuck
objects:
  - {is: Node worker}
  - {is: Deployment agones-system/agones-controller}
  - is: Pod agones-system/agones-controller-6d4b9f7c8-z4p7w
    node: worker
    labels: {app: agones-controller}
    spec: {serviceAccountName: agones-controller}
    log: |
      2026-01-01T02:09:00Z {"message":"Event(v1.ObjectReference{Kind:\"GameServer\", Namespace:\"shop\", Name:\"arena-k8d2f-x7q4m\"}): type: 'Normal' reason: 'Shutdown' Deleting Pod arena-k8d2f-x7q4m","severity":"info","source":"*gameservers.Controller"}
      2026-01-01T02:41:17Z {"gsKey":"shop/arena-p5w9c-b2n6t","message":"error updating GameServer arena-p5w9c-b2n6t to Starting state: Operation cannot be fulfilled on gameservers.agones.dev \"arena-p5w9c-b2n6t\": the object has been modified; please apply your changes to the latest version and try again","severity":"error","source":"*gameservers.Controller"}
      2026-01-01T02:41:25Z {"message":"Event(v1.ObjectReference{Kind:\"GameServer\", Namespace:\"shop\", Name:\"arena-p5w9c-b2n6t\"}): type: 'Normal' reason: 'Ready' SDK.Ready() complete","severity":"info","source":"*gameservers.Controller"}
  - {is: Fleet.agones.dev arena, spec: {replicas: 2}, status: {replicas: 1, readyReplicas: 1}}
  - {is: GameServerSet.agones.dev arena-k8d2f, owners: [Fleet.agones.dev arena], status: {replicas: 0, shutdownReplicas: 1}}
  - {is: GameServerSet.agones.dev arena-p5w9c, owners: [Fleet.agones.dev arena], status: {replicas: 1, readyReplicas: 1}}
  - is: GameServer.agones.dev arena-k8d2f-x7q4m
    deleted: 51m
    finalizers: [agones.dev]
    owners: [GameServerSet.agones.dev arena-k8d2f]
    labels: {agones.dev/fleet: arena, agones.dev/gameserverset: arena-k8d2f}
    writes:
      - {by: controller, at: 4h ago, finalizers: [agones.dev]}
    status: {state: Shutdown, nodeName: worker, address: 192.0.2.17, ports: [{name: default, port: 7412}]}
    events:
      - {reason: Shutdown, type: Normal, from: gameserver-controller, at: 51m ago, message: Deleting Pod arena-k8d2f-x7q4m}
  - {is: GameServer.agones.dev arena-p5w9c-b2n6t, finalizers: [agones.dev], owners: [GameServerSet.agones.dev arena-p5w9c], status: {state: Ready, nodeName: worker}}
  - {is: Pod arena-p5w9c-b2n6t, node: worker, owners: [GameServer.agones.dev arena-p5w9c-b2n6t], labels: {agones.dev/role: gameserver}}
expect:
  gameserver arena-k8d2f-x7q4m: stuck; remove-finalizer arena-k8d2f-x7q4m [leak]
says: [agones-controller]
