objects:
  - {is: Secret api-key, deleted: 1h, finalizers: [gateway.konghq.com/secret-in-use]}
  - {is: KonnectAPIAuthConfiguration.konnect.konghq.com auth, spec: {secretRef: {name: api-key}}}
  - {is: ConfigMap rules, deleted: 1h, finalizers: [acme.test/finalizer]}
  - {is: Filter.net.acme.test edge/front, spec: {sources: [{kind: ConfigMap, namespace: shop, name: rules}]}}
  - {is: ConfigMap namesake, deleted: 1h, finalizers: [acme.test/finalizer]}
  - {is: Filter.net.acme.test edge/back, spec: {configMapName: namesake}}
  - {is: Deployment acme/storage-operator}
  - {is: BlockPool.acme.test fast, deleted: 1h, finalizers: [acme.test/storage]}
  - {is: Image.acme.test root, spec: {poolName: fast}}
expect:
  secret api-key: protected; remove-finalizer api-key [leak,interrupt]
  cm rules: protected; remove-finalizer rules [leak,interrupt]
  cm namesake: stuck; remove-finalizer namesake [leak]
  blockpool fast: protected; remove-finalizer fast [leak,interrupt]
says: [filter/front in edge]
wide: ["auth: names it in spec.secretRef"]
