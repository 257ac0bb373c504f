# The first format of recordings, which every later release must read. It is of the demo's cluster.
recording: unstick-v1.json
expect:
  ns staging: stuck; remove-finalizer blue [leak]
says: [is scaled to zero]
