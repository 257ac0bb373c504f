objects:
  - {is: Node worker}
  - {is: Deployment acme/bucket-operator}
  - is: Pod acme/bucket-operator-1
    node: worker
    labels: {app: bucket-operator}
    log: |
      2026-01-01T02:15:01Z {"level":"info","msg":"Seen a bucket","name":"logs","namespace":"shop"}
      2026-01-01T02:59:58Z {"level":"error","msg":"cannot take the lock","error":"User \"system:serviceaccount:acme:operator\" cannot get resource \"leases\" in API group \"coordination.k8s.io\" in the namespace \"acme\""}
  - {is: Bucket.acme.test logs, deleted: 45m, finalizers: [acme.test/empty-bucket]}
denied:
  - {user: "system:serviceaccount:acme:operator", verbs: [get], resources: [leases.coordination.k8s.io]}
expect:
  bucket logs: stuck; remove-finalizer logs [leak]
headline: [may not get leases]
