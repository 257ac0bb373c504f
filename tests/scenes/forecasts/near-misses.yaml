objects:
  - {is: Node worker}
  - {is: Deployment app}
  - {is: Pod app-1, node: worker, claims: [data], owners: [Deployment app]}
  - {is: PersistentVolumeClaim data, disk: Delete, deleted: 1h}
  - {is: Service hooks/policy}
  - is: ValidatingWebhookConfiguration shared
    webhooks:
      - {name: a.acme.test, clientConfig: {service: {namespace: hooks, name: policy}}}
      - {name: b.acme.test, clientConfig: {url: "https://policy.acme.test"}}
  - {is: StatefulSet hidden/db}
  - {is: Service hooks/convert}
  - {is: EndpointSlice hooks/convert-1, labels: {kubernetes.io/service-name: convert}, endpoints: [{conditions: {ready: true}}]}
  - is: CustomResourceDefinition buckets.acme.test
    defines: Bucket
    spec: {conversion: {strategy: Webhook, webhook: {clientConfig: {service: {namespace: hooks, name: convert}}}}}
    status: {storedVersions: [v0]}
  - {is: Bucket.acme.test hooks/logs}
types:
  - {apiVersion: acme.test/v0, kind: Bucket, plural: buckets, namespaced: true}
failures:
  - {verbs: [list], resources: [persistentvolumeclaims], namespace: hidden, code: 403, message: forbidden}
expect:
  deploy app --forecast: 0 hang, 0 later, 1 destroyed, 1 waves
  svc policy -n hooks --forecast: 0 hang, 1 later, 0 destroyed, 1 waves
  statefulset db -n hidden --forecast --exit-code: exit 3
  svc/convert bucket/logs -n hooks --forecast: 1 hang, 1 later, 0 destroyed, 2 waves
says: [Take that webhook out, needs a conversion webhook]
never: [You did not name]
