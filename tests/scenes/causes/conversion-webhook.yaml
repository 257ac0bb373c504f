types:
  - {apiVersion: acme.test/v2, kind: Order, plural: orders, namespaced: true}
objects:
  - is: CustomResourceDefinition orders.acme.test
    spec: {conversion: {webhook: {clientConfig: {service: {namespace: operator, name: convert}}}}}
  - {is: Order.acme.test first, deleted: 20m, finalizers: [example.com/hold]}
failures:
  - {resources: [orders.acme.test], version: v2, code: 500, message: "conversion webhook for acme.test/v1 failed"}
expect:
  order first: stuck; remove-finalizer first [leak]
