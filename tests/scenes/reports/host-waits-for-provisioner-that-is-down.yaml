# Source: https://github.com/metal3-io/baremetal-operator/issues/1163
# Cause: The operator is healthy but must deprovision the host through Ironic, which does not answer, so it requeues with an info line (the maintainer's diagnosis; how Ironic is down is made up).
# Fix: Bring Ironic back so that deprovisioning ends, or else set the baremetalhost.metal3.io/detached annotation; do not just strip the finalizer.
# Verdict: stuck
objects:
  - {is: Node worker}
  - {is: Deployment baremetal-operator-system/baremetal-operator-controller-manager}
  - is: Pod baremetal-operator-system/baremetal-operator-controller-manager-6c8d7-q4m2x
    node: worker
    labels: {app: baremetal-operator-controller-manager}
    spec: {serviceAccountName: baremetal-operator-controller-manager}
    log: |
      2026-01-01T02:58:58Z {"level":"info","logger":"controllers.BareMetalHost","msg":"start","baremetalhost":"shop/rack1-u07"}
      2026-01-01T02:58:58Z {"level":"info","logger":"controllers.BareMetalHost","msg":"hardwareData is ready to be deleted","baremetalhost":"shop/rack1-u07"}
      2026-01-01T02:58:58Z {"level":"info","logger":"controllers.BareMetalHost","msg":"provisioner is not ready","baremetalhost":"shop/rack1-u07","RequeueAfter:":30}
      2026-01-01T02:59:28Z {"level":"info","logger":"controllers.BareMetalHost","msg":"start","baremetalhost":"shop/rack1-u07"}
      2026-01-01T02:59:28Z {"level":"info","logger":"controllers.BareMetalHost","msg":"hardwareData is ready to be deleted","baremetalhost":"shop/rack1-u07"}
      2026-01-01T02:59:28Z {"level":"info","logger":"controllers.BareMetalHost","msg":"provisioner is not ready","baremetalhost":"shop/rack1-u07","RequeueAfter:":30}
      2026-01-01T02:59:58Z {"level":"info","logger":"controllers.BareMetalHost","msg":"start","baremetalhost":"shop/rack1-u07"}
  - {is: Deployment baremetal-operator-system/ironic, status: {readyReplicas: 0, availableReplicas: 0}}
  - is: Pod baremetal-operator-system/ironic-59f6b-t8wzk
    node: worker
    labels: {app: ironic}
    status: {conditions: [{type: Ready, status: "False"}], containerStatuses: [{name: ironic, ready: false, restartCount: 31, state: {waiting: {reason: CrashLoopBackOff}}}]}
    log: |
      2026-01-01T02:57:10Z Waiting for provisioning interface eth1 to be configured
  - is: BareMetalHost.metal3.io rack1-u07
    deleted: 95m
    finalizers: [baremetalhost.metal3.io]
    writes:
      - {by: baremetal-operator, at: 30h ago, finalizers: [baremetalhost.metal3.io]}
      - {by: baremetal-operator, at: 3h ago, status: [operationalStatus, poweredOn, provisioning]}
    spec: {online: true, bmc: {address: "ipmi://bmc-07.acme.test", credentialsName: rack1-u07-bmc}}
    status: {operationalStatus: OK, errorMessage: "", errorCount: 0, poweredOn: true, provisioning: {state: provisioned}}
  - {is: Secret rack1-u07-bmc, finalizers: [baremetalhost.metal3.io/secret], owners: [BareMetalHost.metal3.io rack1-u07]}
  - {is: Deployment cert-manager/cert-manager}
expect:
  baremetalhost rack1-u07: stuck; remove-finalizer rack1-u07 [leak,interrupt]
says: [CrashLoopBackOff]
wide: [provisioner is not ready]
