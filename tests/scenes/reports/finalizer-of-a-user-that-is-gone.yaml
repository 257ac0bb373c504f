# Source: https://github.com/openstack-k8s-operators/keystone-operator/pull/401
# Cause: A KeystoneService was reconciled once more as it vanished and put its finalizer back on the KeystoneAPI; nothing is left to remove it, and the operator keeps its own finalizer until it goes.
# Fix: Check that no KeystoneService placement exists and remove only KeystoneService-placement, so that the operator releases the database and Memcached and then its own finalizer.
# Verdict: stuck
types:
  - {apiVersion: keystone.openstack.org/v1, kind: KeystoneService, plural: keystoneservices, namespaced: true}
  - {apiVersion: keystone.openstack.org/v1, kind: KeystoneEndpoint, plural: keystoneendpoints, namespaced: true}
objects:
  - {is: Node worker}
  - {is: Deployment openstack-operators/keystone-operator-controller-manager}
  - is: Pod openstack-operators/keystone-operator-controller-manager-5c9d7-m3j8s
    node: worker
    labels: {app: keystone-operator-controller-manager}
    spec: {serviceAccountName: keystone-operator-controller-manager}
    log: |
      2026-01-01T02:25:58Z INFO Controllers.KeystoneService Reconciled Service delete successfully {"controller": "keystoneservice", "KeystoneService": {"name":"glance","namespace":"shop"}}
      2026-01-01T02:25:59Z INFO Controllers.KeystoneService Reconciled Service delete successfully {"controller": "keystoneservice", "KeystoneService": {"name":"placement","namespace":"shop"}}
      2026-01-01T02:25:59Z INFO Controllers.KeystoneService Reconciling Service delete {"controller": "keystoneservice", "KeystoneService": {"name":"placement","namespace":"shop"}}
      2026-01-01T02:27:00Z INFO Controllers.KeystoneAPI Reconciling Service delete {"controller": "keystoneapi", "controllerGroup": "keystone.openstack.org", "controllerKind": "KeystoneAPI", "KeystoneAPI": {"name":"keystone","namespace":"shop"}}
  - {is: Deployment openstack-operators/placement-operator-controller-manager}
  - {is: Pod openstack-operators/placement-operator-controller-manager-86b4f-d7k2q, node: worker, labels: {app: placement-operator-controller-manager}}
  - is: KeystoneAPI.keystone.openstack.org keystone
    deleted: 33m
    finalizers: [KeystoneAPI, KeystoneService-placement]
    writes:
      - {by: manager, at: 34m ago, finalizers: [KeystoneAPI, KeystoneService-placement]}
    spec: {databaseInstance: openstack, memcachedInstance: memcached, replicas: 1}
    status: {readyCount: 1, conditions: [{type: Ready, status: "True", reason: Ready, message: Setup complete, lastTransitionTime: 2h ago}]}
  - {is: Deployment keystone, owners: [KeystoneAPI.keystone.openstack.org keystone]}
  - {is: MariaDBDatabase.mariadb.openstack.org keystone, finalizers: [KeystoneAPI, MariaDBDatabase], owners: [KeystoneAPI.keystone.openstack.org keystone]}
  - {is: Memcached.memcached.openstack.org memcached, finalizers: [KeystoneAPI], status: {readyCount: 1}}
expect:
  keystoneapi keystone: stuck; remove-finalizer keystone [leak,data-loss]
says: [KeystoneService-placement]
