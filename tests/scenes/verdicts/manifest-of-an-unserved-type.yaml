objects:
  - {is: CustomResourceDefinition buckets.acme.test, defines: Bucket, spec: {versions: [{name: v1, served: false, storage: true}]}}
files:
  bucket.yaml: "{apiVersion: acme.test/v1, kind: Bucket, metadata: {name: logs}}"
  ingress.yaml: "{apiVersion: extensions/v1beta1, kind: Ingress, metadata: {name: web}}"
  policy.yaml: "{apiVersion: policy/v1beta1, kind: PodSecurityPolicy, metadata: {name: open}}"
expect:
  -f bucket.yaml: exit 1
  -f ingress.yaml: exit 1
  -f policy.yaml: exit 1
