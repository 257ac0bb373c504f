objects:
  - {is: Release.acme.test app, deleted: 20m, finalizers: [acme.test/uninstall], spec: {secretRef: {name: cloud}}}
expect:
  release app: stuck; remove-finalizer app [leak]
