# Source: https://github.com/velero-io/velero/issues/6610
# Cause: The Restore was deleted while InProgress, and the restore controller gets to its finalizer only after the running restore ends.
# Fix: Wait: the item count is rising, and the Restore goes by itself when it is done; removing the finalizer would not stop it and would leave its files in the bucket.
# Verdict: progressing
objects:
  - {is: Node worker}
  - {is: Deployment velero/velero}
  - is: Pod velero/velero-84c7f-n5jrb
    node: worker
    labels: {app: velero}
    spec: {serviceAccountName: velero}
    log: |
      2026-01-01T02:41:00Z level=info msg="starting restore" logSource="pkg/controller/restore_controller.go:523" restore=velero/shop-drill
      2026-01-01T02:58:30Z level=info msg="Restored 8110 items out of an estimated total of 11240 (estimate will change throughout the restore)" logSource="pkg/restore/restore.go:758" name=prices-8110 namespace=shop progress= resource=configmaps restore=velero/shop-drill
      2026-01-01T02:59:05Z level=info msg="BackupStorageLocations is valid, marking as available" backup-storage-location=velero/default controller=backup-storage-location
      2026-01-01T02:59:20Z level=error msg="Error getting backup store for this location" backupLocation=velero/old-site controller=backup-sync error="unable to get credentials: secrets \"old-site\" not found"
      2026-01-01T02:59:55Z level=info msg="Attempting to restore ConfigMap: prices-8764" logSource="pkg/restore/restore.go:1513" restore=velero/shop-drill
      2026-01-01T02:59:55Z level=info msg="Restored 8764 items out of an estimated total of 11240 (estimate will change throughout the restore)" logSource="pkg/restore/restore.go:758" name=prices-8764 namespace=shop progress= resource=configmaps restore=velero/shop-drill
  - {is: BackupStorageLocation.velero.io velero/default, status: {phase: Available}}
  - {is: BackupStorageLocation.velero.io velero/old-site, status: {phase: Unavailable}}
  - {is: Backup.velero.io velero/nightly-20251231, spec: {storageLocation: default}, status: {phase: Completed}}
  - is: Restore.velero.io velero/shop-drill
    deleted: 14m
    finalizers: [restores.velero.io/external-resources-finalizer]
    writes:
      - {by: velero-server, at: 5s ago, finalizers: [restores.velero.io/external-resources-finalizer], status: [phase, progress, startTimestamp]}
    spec: {backupName: nightly-20251231, includedNamespaces: [shop]}
    status: {phase: InProgress, startTimestamp: 19m ago, progress: {itemsRestored: 8764, totalItems: 11240}}
expect:
  restore shop-drill -n velero: progressing; remove-finalizer shop-drill [leak,interrupt]
says: [InProgress]
