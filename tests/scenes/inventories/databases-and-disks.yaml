objects:
  - {is: Deployment percona-xtradb-cluster-operator}
  - {is: DaemonSet longhorn-system/longhorn-manager, status: {desiredNumberScheduled: 1, numberReady: 1}}
  - {is: PerconaXtraDBCluster.pxc.percona.com orders, finalizers: [percona.com/delete-pxc-pods-in-order, percona.com/delete-pxc-pvc]}
  - {is: PerconaXtraDBCluster.pxc.percona.com careful, finalizers: [percona.com/delete-pxc-pods-in-order]}
  - {is: PersistentVolumeClaim datadir-orders-pxc-0, disk: Delete, labels: {app.kubernetes.io/instance: orders, app.kubernetes.io/component: pxc}}
  - {is: PersistentVolumeClaim proxydata-orders-proxysql-0, disk: Delete, labels: {app.kubernetes.io/instance: orders, app.kubernetes.io/component: proxysql}}
  - {is: PersistentVolumeClaim photos, spec: {volumeName: pvc-77}}
  - {is: PersistentVolume pvc-77, policy: Retain, claim: photos, spec: {csi: {driver: driver.longhorn.io, volumeHandle: pvc-77}}}
  - is: Volume.longhorn.io longhorn-system/pvc-77
    finalizers: [longhorn.io]
    status: {kubernetesStatus: {namespace: shop, pvcName: photos, pvName: pvc-77}}
expect:
  perconaxtradbcluster orders --forecast: 0 hang, 0 later, 1 destroyed, 1 waves
  perconaxtradbcluster careful --forecast --exit-code: 0 hang, 0 later, 0 destroyed, 1 waves
  volumes.longhorn.io pvc-77 -n longhorn-system --forecast: 0 hang, 0 later, 1 destroyed, 1 waves
never: [proxydata]
