# Source: https://github.com/piraeusdatastore/piraeus-operator/issues/957
# Cause: The node was tainted before its satellite was deleted; the satellite's pod went away and cannot come back under that taint, so the volumes cannot be evacuated.
# Fix: Tolerate or lift the piraeus.io/remove-satellite taint on store-3 until the satellite pod runs and evacuation ends; keep the finalizer, as replicas are still on that node.
# Verdict: stuck
objects:
  - {is: Node store-1}
  - {is: Node store-3, spec: {taints: [{key: piraeus.io/remove-satellite, effect: NoSchedule}]}}
  - {is: Deployment piraeus-datastore/piraeus-operator-controller-manager}
  - is: Pod piraeus-datastore/piraeus-operator-controller-manager-7c4d9-l6s2b
    node: store-1
    labels: {app: piraeus-operator-controller-manager}
    spec: {serviceAccountName: piraeus-operator-controller-manager}
    log: |
      2026-01-01T02:10:04Z INFO Starting workers {"controller": "linstorsatellite", "controllerGroup": "piraeus.io", "controllerKind": "LinstorSatellite", "worker count": 1}
      2026-01-01T02:58:31Z ERROR Reconciler error {"controller": "linstorsatellite", "controllerGroup": "piraeus.io", "controllerKind": "LinstorSatellite", "LinstorSatellite": {"name":"store-3"}, "namespace": "", "name": "store-3", "error": "remaining resources: pvc-0001, pvc-0002"}
  - {is: Deployment piraeus-datastore/linstor-controller}
  - {is: LinstorCluster.piraeus.io /linstorcluster}
  - is: LinstorSatellite.piraeus.io /store-3
    deleted: 2h
    finalizers: [piraeus.io/satellite-protection]
    owners: [LinstorCluster.piraeus.io /linstorcluster]
    spec: {clusterRef: {name: linstorcluster}, deletionPolicy: Evacuate}
    status:
      conditions:
        - {type: Applied, status: "True", reason: AsExpected, message: Resources applied, lastTransitionTime: 9h ago}
        - {type: Available, status: "False", reason: Error, message: Missing Pod, lastTransitionTime: 2h ago}
        - {type: EvacuationCompleted, status: "False", reason: Error, message: "remaining resources: pvc-0001, pvc-0002", lastTransitionTime: 2h ago}
  - is: DaemonSet piraeus-datastore/linstor-satellite.store-3
    owners: [LinstorSatellite.piraeus.io /store-3]
    spec: {selector: {matchLabels: {app: linstor-satellite.store-3}}, template: {spec: {nodeSelector: {kubernetes.io/hostname: store-3}, tolerations: [{key: drbd.linbit.com/lost-quorum, effect: NoSchedule}]}}}
    status: {desiredNumberScheduled: 0, currentNumberScheduled: 0, numberMisscheduled: 0, numberReady: 0}
  - {is: LinstorSatellite.piraeus.io /store-1, finalizers: [piraeus.io/satellite-protection], status: {conditions: [{type: Available, status: "True", reason: AsExpected, message: Satellite online}]}}
  - {is: Pod piraeus-datastore/linstor-satellite.store-1-g8n4c, node: store-1, labels: {app: linstor-satellite.store-1}}
expect:
  linstorsatellite store-3: stuck; remove-finalizer store-3 [leak,interrupt]
says: [piraeus.io/remove-satellite]
wide: [remaining resources]
