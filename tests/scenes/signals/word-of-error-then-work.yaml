# What was said once, and only sounds like an error, is over when the controller goes on.
objects:
  - {is: Deployment acme/rack-operator}
  - is: Server.acme.test blade
    deleted: 20m
    finalizers: [acme.test/rack-operator]
    events:
      - {type: Normal, reason: Reset, message: forgot the earlier error state, at: 19m ago, from: rack-operator}
      - {type: Normal, reason: Wiping, message: wiping the disks, at: 10s ago, count: 110, from: rack-operator}
expect:
  server blade: stuck|protected|progressing; remove-finalizer blade [leak,interrupt]
headline: [wiping the disks]
