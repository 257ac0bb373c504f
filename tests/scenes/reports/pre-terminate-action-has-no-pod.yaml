# Source: https://github.com/apecloud/kubeblocks/issues/8824
# Cause: The Cluster waits for its Component, whose pre-terminate action must run inside one of the Component's pods, and no pod was ever created.
# Fix: Annotate Component orders-mysql with apps.kubeblocks.io/skip-pre-terminate=true so that KubeBlocks finishes its own cleanup; do not strip the Cluster's finalizer.
# Verdict: stuck
objects:
  - {is: Node worker}
  - {is: Deployment kb-system/kubeblocks}
  - is: Pod kb-system/kubeblocks-6c8f7d9b54-q7m2x
    node: worker
    labels: {app: kubeblocks}
    spec: {serviceAccountName: kubeblocks}
    log: |
      2026-01-01T02:22:01Z INFO wait for the components and shardings to be deleted {"controller": "cluster", "controllerGroup": "apps.kubeblocks.io", "controllerKind": "Cluster", "Cluster": {"name":"orders","namespace":"shop"}, "namespace": "shop", "name": "orders"}
      2026-01-01T02:43:52Z INFO has no pods to running the pre-terminate action {"controller": "component", "controllerGroup": "apps.kubeblocks.io", "controllerKind": "Component", "Component": {"name":"orders-mysql","namespace":"shop"}, "namespace": "shop", "name": "orders-mysql"}
      2026-01-01T02:57:40Z INFO has no pods to running the pre-terminate action {"controller": "component", "controllerGroup": "apps.kubeblocks.io", "controllerKind": "Component", "Component": {"name":"orders-mysql","namespace":"shop"}, "namespace": "shop", "name": "orders-mysql"}
      2026-01-01T02:59:10Z INFO reconcile object *v1.Cluster with action STATUS OK {"controller": "cluster", "controllerKind": "Cluster", "Cluster": {"name":"sessions","namespace":"shop"}, "namespace": "shop", "name": "sessions"}
  - is: Cluster.apps.kubeblocks.io orders
    deleted: 38m
    finalizers: [cluster.kubeblocks.io/finalizer]
    writes:
      - {by: manager, at: 2h ago, finalizers: [cluster.kubeblocks.io/finalizer]}
      - {by: manager, at: 38m ago, status: [phase]}
    spec: {terminationPolicy: Delete, componentSpecs: [{name: mysql, componentDef: mysql-orc-8.0, replicas: 2}]}
    status: {phase: Deleting}
  - is: Component.apps.kubeblocks.io orders-mysql
    deleted: 38m
    finalizers: [component.kubeblocks.io/finalizer]
    owners: [Cluster.apps.kubeblocks.io orders]
    labels: {app.kubernetes.io/instance: orders, app.kubernetes.io/managed-by: kubeblocks, apps.kubeblocks.io/component-name: mysql}
    spec: {compDef: mysql-orc-8.0, replicas: 2}
    status: {phase: Deleting}
  - is: ComponentDefinition.apps.kubeblocks.io /mysql-orc-8.0
    spec: {lifecycleActions: {preTerminate: {exec: {command: [bash, /scripts/preterminate.sh]}}}}
    status: {phase: Available}
  - {is: Cluster.apps.kubeblocks.io sessions, finalizers: [cluster.kubeblocks.io/finalizer], spec: {terminationPolicy: DoNotTerminate}, status: {phase: Running}}
expect:
  cluster.apps.kubeblocks.io orders: stuck; remove-finalizer orders-mysql [leak,interrupt]
says: [orders-mysql, has no pods to running the pre-terminate action]
