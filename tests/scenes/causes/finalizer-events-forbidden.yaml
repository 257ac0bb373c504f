objects:
  - {is: ConfigMap settings, deleted: 2m, finalizers: [example.com/hold]}
failures:
  - {resources: [events], code: 403, message: forbidden}
expect:
  cm settings: unknown; remove-finalizer settings [leak,interrupt]
