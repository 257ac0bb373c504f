# Source: https://github.com/kserve/kserve/issues/5885
# Cause: KServe's healthy webhook compares the old annotation value Serverless with its new name Knative and rejects every update that keeps it, including the controller's removal of its finalizer.
# Fix: Set the annotation serving.kserve.io/deploymentMode to Knative, after which the controller finishes by itself, or upgrade KServe; a plain finalizer patch is rejected too.
# Verdict: stuck
fault: a refusal that blocks the controller too is called protection
objects:
  - {is: Node worker}
  - {is: Deployment kserve/kserve-controller-manager}
  - is: Pod kserve/kserve-controller-manager-79c5d6b8f4-w8j2t
    node: worker
    labels: {app: kserve-controller-manager}
    spec: {serviceAccountName: kserve-controller-manager}
    log: |
      2026-01-01T02:52:40Z {"level":"info","logger":"v1beta1Controllers.InferenceService","msg":"Reconciling inference service","isvc":"ranker"}
      2026-01-01T02:55:02Z {"level":"info","logger":"v1beta1Controllers.InferenceService","msg":"Deleting external resources","InferenceService":"iris"}
      2026-01-01T02:55:02Z {"level":"error","msg":"Reconciler error","controller":"inferenceservice","controllerGroup":"serving.kserve.io","namespace":"shop","name":"iris","error":"admission webhook \"inferenceservice.kserve-webhook-server.validator\" denied the request: update rejected: deploymentMode cannot be changed from 'Knative' to 'Serverless'"}
  - {is: Service kserve/kserve-webhook-server-service, spec: {selector: {app: kserve-controller-manager}, ports: [{port: 443, targetPort: 9443}]}}
  - {is: EndpointSlice kserve/kserve-webhook-server-service-d8f2k, labels: {kubernetes.io/service-name: kserve-webhook-server-service}, addressType: IPv4, endpoints: [{addresses: [10.244.1.17], conditions: {ready: true}}]}
  - is: ValidatingWebhookConfiguration inferenceservice.serving.kserve.io
    webhooks:
      - name: inferenceservice.kserve-webhook-server.validator
        failurePolicy: Fail
        sideEffects: None
        admissionReviewVersions: [v1beta1]
        clientConfig: {service: {namespace: kserve, name: kserve-webhook-server-service, path: /validate-serving-kserve-io-v1beta1-inferenceservice}}
        rules: [{apiGroups: [serving.kserve.io], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [inferenceservices]}]
  - is: InferenceService.serving.kserve.io iris
    deleted: 55m
    finalizers: [inferenceservice.finalizers]
    annotations: {serving.kserve.io/deploymentMode: Serverless}
    writes: [{by: manager, at: 200h ago, finalizers: [inferenceservice.finalizers]}]
    spec: {predictor: {model: {modelFormat: {name: sklearn}, storageUri: "s3://acme-models/iris"}}}
    status: {deploymentMode: Serverless, conditions: [{type: Ready, status: "True", lastTransitionTime: 200h ago}]}
  - {is: InferenceService.serving.kserve.io ranker, finalizers: [inferenceservice.finalizers], annotations: {serving.kserve.io/deploymentMode: Knative}, status: {deploymentMode: Knative}}
failures:
  - verbs: [patch]
    resources: [inferenceservices.serving.kserve.io]
    code: 403
    message: "admission webhook \"inferenceservice.kserve-webhook-server.validator\" denied the request: update rejected: deploymentMode cannot be changed from 'Knative' to 'Serverless'"
expect:
  inferenceservice iris: stuck; remove-finalizer iris [leak,interrupt]
says: [inferenceservice.kserve-webhook-server.validator, deploymentMode cannot be changed]
