# Source: https://github.com/argoproj/argo-events/issues/1348
# Cause: The controller refuses to delete an EventBus while EventSources or Sensors use it, and these use it by default, without naming it.
# Fix: Delete the EventSources and the Sensor or move them to another bus, and the EventBus goes by itself; removing the finalizer cuts off live clients.
# Verdict: protected | stuck
objects:
  - {is: Node worker}
  - {is: Deployment argo-events/controller-manager}
  - is: Pod argo-events/controller-manager-5b8f6-zl7dw
    node: worker
    labels: {app: controller-manager}
    spec: {serviceAccountName: argo-events-sa, containers: [{name: controller-manager, image: "quay.io/argoproj/argo-events:v1.8.1"}]}
    log: |
      2026-01-01T02:50:10Z {"level":"info","logger":"argo-events.sensor-controller","caller":"sensor/resource.go:110","msg":"deployment is updated","namespace":"shop","sensor":"start-build"}
      2026-01-01T02:54:20Z {"level":"info","logger":"argo-events.eventbus-controller","caller":"eventbus/controller.go:76","msg":"deleting eventbus","namespace":"shop","eventbus":"default"}
      2026-01-01T02:54:20Z {"level":"error","logger":"argo-events.eventbus-controller","caller":"eventbus/controller.go:80","msg":"failed to uninstall","namespace":"shop","eventbus":"default","error":"can not delete an EventBus with 2 EventSources connected","stacktrace":"github.com/argoproj/argo-events/controllers/eventbus.(*reconciler).reconcile\n\t/src/controllers/eventbus/controller.go:80"}
  - {is: Deployment argo/workflow-controller}
  - is: Pod argo/workflow-controller-66b7d-r8t2m
    node: worker
    labels: {app: workflow-controller}
    log: |
      2026-01-01T02:59:00Z level=info msg="Alloc=9120 TotalAlloc=884211 Sys=35181 NumGC=412 Goroutines=171"
  - is: EventBus.argoproj.io default
    deleted: 35m
    finalizers: [eventbus-controller]
    writes:
      - {by: argo-events, at: 500h ago, finalizers: [eventbus-controller], status: [conditions, config]}
    spec: {nats: {native: {replicas: 3, auth: token}}}
    status: {conditions: [{type: Configured, status: "True"}, {type: Deployed, status: "True", reason: Succeeded, message: NATS is deployed}]}
  - {is: StatefulSet eventbus-default-stan, owners: [EventBus.argoproj.io default], spec: {replicas: 3}, status: {readyReplicas: 3}}
  - {is: EventSource.argoproj.io git-hooks, finalizers: [eventsource-controller], spec: {webhook: {push: {port: "12000", endpoint: /push, method: POST}}}}
  - {is: EventSource.argoproj.io hourly, finalizers: [eventsource-controller], spec: {calendar: {tick: {interval: 1h}}}}
  - {is: Sensor.argoproj.io start-build, finalizers: [sensor-controller], spec: {dependencies: [{name: push, eventSourceName: git-hooks, eventName: push}]}}
  - {is: EventBus.argoproj.io audit, finalizers: [eventbus-controller]}
  - {is: EventSource.argoproj.io audit-feed, finalizers: [eventsource-controller], spec: {eventBusName: audit}}
expect:
  eventbus default: protected; remove-finalizer default [leak,interrupt]
says: [2 EventSources connected]
