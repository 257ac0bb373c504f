objects:
  - {is: Node worker, deleted: 20m, finalizers: [karpenter.sh/termination]}
  - {is: Pod web, node: worker, labels: {app: web}}
  - {is: Pod training, node: worker, annotations: {karpenter.sh/do-not-disrupt: "true"}}
  - {is: PodDisruptionBudget keep-one, spec: {selector: {matchLabels: {app: web}}}, status: {disruptionsAllowed: 0}}
expect:
  node worker: protected; remove-finalizer worker [leak,interrupt]
