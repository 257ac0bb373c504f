objects:
  - {is: ConfigMap held, deleted: 20m, finalizers: [example.com/hold]}
failures:
  - {verbs: [patch], code: 400, message: 'admission webhook "identity.example.com" denied the request: frozen until Monday'}
expect:
  cm held: protected; remove-finalizer held [leak,interrupt]
headline: [frozen until Monday]
