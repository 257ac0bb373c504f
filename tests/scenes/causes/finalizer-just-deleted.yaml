objects:
  - {is: ConfigMap settings, deleted: 3s, finalizers: [example.com/hold]}
expect:
  cm settings: progressing; remove-finalizer settings [leak,interrupt]
