objects:
  - {is: ConfigMap settings, deleted: 20m}
expect:
  cm settings: stuck; delete settings []
