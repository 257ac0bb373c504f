# Source: https://github.com/nolar/kopf/issues/1305
# Cause: In a kopf operator that also runs a timer on the object, the delete handler succeeds again and again but the running process never removes the finalizer.
# Fix: Restart the operator, which then removes the finalizer; removing it by hand is also harmless, as the cleanup has succeeded.
# Verdict: stuck
objects:
  - {is: Node worker}
  - {is: Deployment acme-system/schedule-operator}
  - is: Pod acme-system/schedule-operator-64f9b-c8d5l
    node: worker
    labels: {app: schedule-operator}
    spec: {serviceAccountName: schedule-operator}
    log: |
      2026-01-01T02:57:42Z kopf.objects [INFO    ] [shop/lab-blue] Handler 'delete_reservation' succeeded.
      2026-01-01T02:57:42Z kopf.objects [INFO    ] [shop/lab-blue] Deletion is processed: 1 succeeded; 0 failed.
      2026-01-01T02:58:10Z kopf.objects [INFO    ] [shop/lab-green] Timer 'check_reservation' succeeded.
      2026-01-01T02:58:42Z kopf.objects [INFO    ] [shop/lab-blue] Handler 'delete_reservation' succeeded.
      2026-01-01T02:58:42Z kopf.objects [INFO    ] [shop/lab-blue] Deletion is processed: 1 succeeded; 0 failed.
      2026-01-01T02:59:10Z kopf.objects [INFO    ] [shop/lab-green] Timer 'check_reservation' succeeded.
      2026-01-01T02:59:42Z kopf.objects [INFO    ] [shop/lab-blue] Handler 'delete_reservation' succeeded.
      2026-01-01T02:59:42Z kopf.objects [INFO    ] [shop/lab-blue] Deletion is processed: 1 succeeded; 0 failed.
  - is: Reservation.scheduling.acme.test lab-blue
    deleted: 3h
    finalizers: [kopf.zalando.org/KopfFinalizerMarker]
    writes:
      - {by: kopf, at: 30h ago, finalizers: [kopf.zalando.org/KopfFinalizerMarker]}
      - {by: kopf, at: 1m ago, status: [phase]}
    status: {phase: Deleting}
    events:
      - {type: Normal, reason: Logging, from: kopf, at: 1m ago, message: "Deletion is processed: 1 succeeded; 0 failed."}
  - {is: Reservation.scheduling.acme.test lab-green, finalizers: [kopf.zalando.org/KopfFinalizerMarker], status: {phase: Active}}
expect:
  reservation lab-blue: stuck; remove-finalizer lab-blue [leak,interrupt]
says: [schedule-operator, Deletion is processed]
