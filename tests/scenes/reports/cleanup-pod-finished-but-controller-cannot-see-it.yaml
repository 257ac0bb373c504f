# Source: https://github.com/argoproj/argo-workflows/issues/10840
# Cause: The controller runs with an instance ID and watches only pods labelled workflows.argoproj.io/controller-instanceid, but its artifact cleanup pod got the label ARGO_INSTANCE_ID, so it never sees that pod finish.
# Fix: Give the cleanup pod the right label (and upgrade), or remove the finalizer since the pod has already deleted the artifacts.
# Verdict: stuck
objects:
  - {is: Node worker}
  - {is: Deployment argo/workflow-controller}
  - {is: Deployment argo/argo-server}
  - {is: ConfigMap argo/workflow-controller-configmap, data: {instanceID: argo-workflows}}
  - is: Pod argo/workflow-controller-66b7d-r8t2m
    node: worker
    labels: {app: workflow-controller}
    spec: {serviceAccountName: argo}
    log: |
      2026-01-01T02:05:00Z level=info msg="Creating Artifact GC Task report-pcz89-artgc-wfdel-1494256823-0" namespace=shop workflow=report-pcz89
      2026-01-01T02:05:00Z level=info msg="creating pod to delete artifacts: report-pcz89-artgc-wfdel-1494256823" namespace=shop strategy=OnWorkflowDeletion workflow=report-pcz89
      2026-01-01T02:05:00Z level=info msg="Workflow update successful" namespace=shop phase=Succeeded resourceVersion=2001890 workflow=report-pcz89
      2026-01-01T02:45:00Z level=info msg="Processing workflow" namespace=shop workflow=report-pcz89
      2026-01-01T02:59:00Z level=info msg="Alloc=9120 TotalAlloc=884211 Sys=35181 NumGC=412 Goroutines=171"
  - is: Workflow.argoproj.io report-pcz89
    deleted: 55m
    finalizers: [workflows.argoproj.io/artifact-gc]
    labels: {workflows.argoproj.io/controller-instanceid: argo-workflows, workflows.argoproj.io/completed: "true", workflows.argoproj.io/phase: Succeeded}
    writes:
      - {by: workflow-controller, at: 55m ago, finalizers: [workflows.argoproj.io/artifact-gc], status: [phase, artifactGCStatus, conditions]}
    spec: {artifactGC: {strategy: OnWorkflowDeletion}}
    status: {phase: Succeeded, artifactGCStatus: {strategiesProcessed: {OnWorkflowDeletion: true}}, conditions: [{type: PodRunning, status: "False"}, {type: Completed, status: "True"}]}
  - is: Pod report-pcz89
    node: worker
    owners: [Workflow.argoproj.io report-pcz89]
    labels: {workflows.argoproj.io/controller-instanceid: argo-workflows, workflows.argoproj.io/completed: "true", workflows.argoproj.io/workflow: report-pcz89}
    status: {phase: Succeeded}
  - {is: WorkflowArtifactGCTask.argoproj.io report-pcz89-artgc-wfdel-1494256823-0, owners: [Workflow.argoproj.io report-pcz89], status: {artifactResultsByNode: {report-pcz89: {artifactResults: {out: {name: out, success: true}}}}}}
  - is: Pod report-pcz89-artgc-wfdel-1494256823
    node: worker
    owners: [WorkflowArtifactGCTask.argoproj.io report-pcz89-artgc-wfdel-1494256823-0]
    labels: {ARGO_INSTANCE_ID: argo-workflows, workflows.argoproj.io/completed: "false", workflows.argoproj.io/component: artifact-gc, workflows.argoproj.io/workflow: report-pcz89}
    status: {phase: Succeeded, containerStatuses: [{name: main, state: {terminated: {exitCode: 0, reason: Completed, finishedAt: 54m ago}}}]}
    log: |
      2026-01-01T02:05:06Z level=info msg="S3 Delete artifact: key: report-pcz89/out.tgz"
expect:
  workflow report-pcz89: stuck; remove-finalizer report-pcz89 [leak,interrupt]
says: [report-pcz89-artgc-wfdel-1494256823]
