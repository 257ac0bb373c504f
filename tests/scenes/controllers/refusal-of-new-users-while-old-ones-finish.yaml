# The condition reads like an error and is none. The user has the queue's name only in its status.
objects:
  - {is: Deployment batch/queue-operator}
  - is: Queue.queue.test /training
    deleted: 20m
    finalizers: [queue.test/finalizer]
    status:
      conditions: [{type: Active, status: "False", reason: Terminating, message: Cannot take new work, lastTransitionTime: 20m ago}]
  - {is: Task.queue.test nightly, status: {admission: {queue: training}}}
expect:
  queue training: protected; remove-finalizer training [leak,interrupt]
headline: [still used by task/nightly]
