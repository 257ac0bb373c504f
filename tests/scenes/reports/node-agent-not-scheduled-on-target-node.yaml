# Source: https://github.com/chaos-mesh/chaos-mesh/issues/4311
# Cause: The experiment targets a pod on a node that the chaos-daemon DaemonSet's node selector leaves out, so the injection never finishes and the record never reaches the recovered state that the finalizer waits for.
# Fix: Get a chaos-daemon onto worker-b (label it chaos=enabled) so that the experiment can recover, or remove the finalizer, since nothing was injected; the cleanFinalizer annotation was tried and did not help.
# Verdict: stuck
objects:
  - {is: Node worker-a, labels: {chaos: enabled}}
  - {is: Node worker-b}
  - is: DaemonSet chaos-mesh/chaos-daemon
    spec: {selector: {matchLabels: {app: chaos-daemon}}, template: {spec: {nodeSelector: {chaos: enabled}}}}
    status: {desiredNumberScheduled: 1, currentNumberScheduled: 1, numberReady: 1, numberAvailable: 1}
  - {is: Pod chaos-mesh/chaos-daemon-p5v7c, node: worker-a, labels: {app: chaos-daemon}, owners: [DaemonSet chaos-mesh/chaos-daemon]}
  - {is: Deployment chaos-mesh/chaos-dashboard}
  - {is: Deployment chaos-mesh/chaos-controller-manager}
  - is: Pod chaos-mesh/chaos-controller-manager-6d4f8b7c9-z3n6w
    node: worker-a
    labels: {app: chaos-controller-manager}
    spec: {serviceAccountName: chaos-controller-manager}
    log: |
      2026-01-01T02:56:20Z INFO controller-chaos-daemon-client-utils chaosdaemon/chaosdaemon.go:57 Creating client to chaos-daemon {"node": "worker-b"}
      2026-01-01T02:56:20Z ERROR podhttpchaos podhttpchaos/controller.go:95 failed to apply for pod shop/web-5c9d7f6b8-h2k4j {"error": "cannot find daemonIP on node worker-b"}
      2026-01-01T02:56:21Z INFO httpchaos httpchaos/impl.go:54 httpchaos Apply {"namespace": "shop", "name": "slow-checkout"}
      2026-01-01T02:56:21Z ERROR records records/controller.go:157 fail to apply chaos {"error": "cannot find daemonIP on node worker-b"}
  - {is: Pod web-5c9d7f6b8-h2k4j, node: worker-b, labels: {app: web}}
  - is: PodHttpChaos.chaos-mesh.org web-5c9d7f6b8-h2k4j
    owners: [Pod web-5c9d7f6b8-h2k4j]
    status: {failedMessage: cannot find daemonIP on node worker-b}
  - is: HTTPChaos.chaos-mesh.org slow-checkout
    deleted: 40m
    finalizers: [chaos-mesh/records]
    annotations: {chaos-mesh.chaos-mesh.org/cleanFinalizer: forced}
    spec: {mode: all, target: Request, port: 8080, delay: 2s, selector: {namespaces: [shop], labelSelectors: {app: web}}}
    status:
      conditions: [{type: Selected, status: "True"}, {type: AllInjected, status: "False"}, {type: AllRecovered, status: "False"}, {type: Paused, status: "False"}]
      experiment: {desiredPhase: Stop, containerRecords: [{id: shop/web-5c9d7f6b8-h2k4j, phase: Not Injected/Wait, selectorKey: ., injectedCount: 0, recoveredCount: 0}]}
    events:
      - {type: Normal, reason: Deleted, message: Experiment has been deleted, at: 40m ago, from: desiredphase}
      - {type: Warning, reason: Failed, message: "Failed to apply chaos: cannot find daemonIP on node worker-b", at: 4m ago, count: 31, from: records}
expect:
  httpchaos slow-checkout: stuck; remove-finalizer slow-checkout [leak,interrupt]
says: [cannot find daemonIP on node worker-b]
