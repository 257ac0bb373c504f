objects:
  - {is: Node worker}
  - {is: Deployment acme/archive-operator}
  - is: Pod acme/archive-operator-1
    node: worker
    labels: {app: archive-operator}
    log: |
      2026-01-01T02:59:40Z copied 40% of shop/invoices
      2026-01-01T02:59:40Z copied 40GiB/100GiB of shop/orders
  - {is: Archive.acme.test invoices, deleted: 40m, finalizers: [acme.test/cleanup]}
  - {is: Archive.acme.test orders, deleted: 40m, finalizers: [acme.test/cleanup]}
expect:
  archive invoices: progressing; remove-finalizer invoices [leak,interrupt]
  archive orders: progressing; remove-finalizer orders [leak,interrupt]
