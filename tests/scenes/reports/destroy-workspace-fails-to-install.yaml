# Source: https://github.com/pulumi/pulumi-kubernetes-operator/issues/1299
# Cause: To destroy the Stack the operator makes a Workspace with no program in it, then runs pulumi install there; that fails, the Workspace stalls and the destroy never starts.
# Fix: Upgrade to an operator that skips the install for such workspaces, or run pulumi destroy by hand and only then remove the finalizer, since the cloud resources still exist.
# Verdict: stuck
objects:
  - {is: Node worker}
  - {is: Deployment pulumi-kubernetes-operator/pulumi-kubernetes-operator-controller-manager}
  - is: Pod pulumi-kubernetes-operator/pulumi-kubernetes-operator-controller-manager-5b7d9-k4x8p
    node: worker
    labels: {app: pulumi-kubernetes-operator-controller-manager}
    log: |
      2026-01-01T01:50:01Z INFO Reconciling Stack {"controller": "stack-controller", "namespace": "shop", "name": "network"}
      2026-01-01T01:50:31Z INFO Running pulumi install {"controller": "workspace-controller", "controllerGroup": "auto.pulumi.com", "namespace": "shop", "name": "network"}
      2026-01-01T01:50:33Z ERROR unable to install; marking workspace as stalled {"controller": "workspace-controller", "namespace": "shop", "name": "network", "error": "rpc error: code = Aborted desc = could not install dependencies: exit status 255"}
      2026-01-01T02:58:00Z INFO Reconciling Stack {"controller": "stack-controller", "namespace": "shop", "name": "dns"}
  - is: Stack.pulumi.com network
    deleted: 70m
    finalizers: [finalizer.stack.pulumi.com]
    spec: {stack: acme/network/dev, destroyOnFinalize: true, serviceAccountName: pulumi}
    status:
      projectInfo: {name: network, runtime: go}
      lastUpdate: {type: up, state: succeeded}
      conditions:
        - {type: Ready, status: "False", reason: NotReadyStalled, message: reconciliation is stalled, lastTransitionTime: 69m ago}
        - {type: Stalled, status: "True", reason: WorkspaceFailed, message: "could not install dependencies: exit status 255", lastTransitionTime: 69m ago}
  - is: Workspace.auto.pulumi.com network
    owners: [Stack.pulumi.com network]
    spec: {projectInfo: {name: network, runtime: go}, serviceAccountName: pulumi}
    status: {conditions: [{type: Ready, status: "False", reason: InstallationFailed, message: "could not install dependencies: exit status 255", lastTransitionTime: 69m ago}]}
  - {is: StatefulSet network-workspace, owners: [Workspace.auto.pulumi.com network], spec: {replicas: 1, selector: {matchLabels: {auto.pulumi.com/workspace: network}}}, status: {replicas: 1, readyReplicas: 1}}
  - is: Pod network-workspace-0
    node: worker
    owners: [StatefulSet network-workspace]
    labels: {auto.pulumi.com/workspace: network}
    log: |
      2026-01-01T01:50:25Z INFO cmd.serve installation skipped {"project": "network", "runtime": "go"}
      2026-01-01T01:50:31Z INFO server installing the project dependencies
      2026-01-01T01:50:33Z ERROR server install completed with an error {"error": "go: go.mod file not found in current directory or any parent directory"}
  - {is: ServiceAccount pulumi}
  - {is: Stack.pulumi.com dns, finalizers: [finalizer.stack.pulumi.com], status: {conditions: [{type: Ready, status: "True", reason: ProcessingCompleted}]}}
expect:
  stack network: stuck; remove-finalizer network [leak]
says: [could not install dependencies]
