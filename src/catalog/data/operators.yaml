# Finalizers of delivery tools and other operators.
finalizers:
  # Rancher, k3s and RKE2

  - name: wrangler.cattle.io/*
    owner: the Rancher, Fleet, k3s or RKE2 controller
    controller:
      hidden: true
    purpose: runs the cleanup handler named after the slash
    loss: That handler's cleanup is skipped.
    risk: leak
    source: rancher/wrangler pkg/generic/remove.go

  - name: wrangler.cattle.io/managed-etcd-controller
    owner: the k3s or RKE2 server
    controller:
      hidden: true
    purpose: takes the node out of the etcd cluster, if it is a member
    loss: An etcd node stays a member and counts towards quorum, so one more failure may take the control plane down.
    risk: data-loss
    fix: Read the k3s or RKE2 log on the remaining servers for why the etcd member cannot be removed. A node without the etcd role has no member to remove.
    source: k3s-io/k3s pkg/etcd/member_controller.go

  - name: controller.cattle.io/*
    owner: Rancher
    controller: &rancher
      workloads: [rancher, "*-rancher", cattle-cluster-agent]
      namespace: cattle-system
      hidden: true
    purpose: runs the Rancher cleanup handler named after the slash
    loss: Rancher's cleanup is skipped, so what it made for this object may stay behind.
    risk: leak
    source: rancher/norman lifecycle/object.go

  - name: clusterscoped.controller.cattle.io/*
    owner: Rancher
    controller: *rancher
    purpose: runs a Rancher cleanup handler for one of the clusters that it manages
    loss: Rancher's cleanup is skipped, so objects may stay behind in that cluster.
    risk: leak
    source: rancher/norman lifecycle/object.go

  # cert-manager

  - name: acme.cert-manager.io/finalizer
    owner: cert-manager
    controller: &cert-manager
      workloads: [cert-manager, "*-cert-manager", cert-manager-controller]
      labels: {app.kubernetes.io/name: cert-manager, app.kubernetes.io/component: controller}
      leases: [cert-manager-controller]
    purpose: removes the DNS record or the HTTP solver that was set up to prove ownership of the domain
    loss: For a DNS challenge, an _acme-challenge TXT record may stay at the DNS provider.
    risk: leak
    advice:
      - when: failing
        fix: Check that the solver's credentials still exist.
    events: [CleanUpError]
    sparesData: true
    source: cert-manager/cert-manager pkg/apis/acme/v1/const.go

  - name: finalizer.acme.cert-manager.io
    owner: cert-manager
    controller: *cert-manager
    purpose: removes the DNS record or the HTTP solver that was set up to prove ownership of the domain
    loss: For a DNS challenge, an _acme-challenge TXT record may stay at the DNS provider.
    risk: leak
    advice:
      - when: failing
        fix: Check that the solver's credentials still exist.
    events: [CleanUpError]
    sparesData: true
    source: cert-manager/cert-manager pkg/apis/acme/v1/const.go

  # External Secrets

  - name: pushsecret.externalsecrets.io/finalizer
    owner: the External Secrets operator
    controller: &external-secrets
      workloads: [external-secrets, "*-external-secrets"]
      labels: {app.kubernetes.io/name: external-secrets}
      leases: [external-secrets-controller]
    purpose: deletes the pushed secret at the provider
    loss: The secret stays at the provider.
    risk: leak
    fix: To keep the secret at the provider instead, set spec.deletionPolicy to None.
    leaks: pushed secret
    source: external-secrets/external-secrets pkg/controllers/pushsecret/pushsecret_controller.go

  - name: externalsecrets.external-secrets.io/externalsecret-cleanup
    owner: the External Secrets operator
    controller: *external-secrets
    purpose: deletes the Secret that it wrote, if spec.target.deletionPolicy is Delete
    loss: That Secret may stay in the cluster.
    risk: leak
    sparesData: true
    source: external-secrets/external-secrets pkg/controllers/externalsecret/externalsecret_controller.go

  - name: secretstore.externalsecrets.io/finalizer
    owner: the External Secrets operator
    controller: *external-secrets
    purpose: keeps the store while PushSecrets need it to delete what they pushed
    loss: Those PushSecrets can no longer delete their secrets at the provider.
    risk: leak
    advice:
      - when: running
        fix: Finish deleting the PushSecrets that use this store, or set their spec.deletionPolicy to None to keep what they pushed.
    sparesData: true
    source: external-secrets/external-secrets pkg/controllers/secretstore/common.go

  # KEDA

  - name: finalizer.keda.sh
    owner: the KEDA operator
    controller:
      workloads: [keda-operator]
      leases: [operator.keda.sh]
    purpose: stops KEDA's work on this object and, where that was asked for, restores the workload's original size
    loss: A workload that it scales stays at its current size, which may be zero.
    risk: leak
    sparesData: true
    source: kedacore/keda controllers/keda/scaledobject_finalizer.go

  # Knative

  - name: routes.serving.knative.dev
    owner: the Knative Serving controller
    controller: &knative-serving
      workloads: [controller]
      namespace: knative-serving
    purpose: clears this Route's marks from the Revisions and Configurations that it sent traffic to
    loss: Those may stay marked as receiving traffic.
    risk: leak
    sparesData: true
    source: knative/serving pkg/client/injection/reconciler/serving/v1/route/controller.go

  - name: domainmappings.serving.knative.dev
    owner: the Knative Serving controller
    controller: *knative-serving
    purpose: releases the domain by deleting the ClusterDomainClaim that Knative made for it
    loss: The domain stays reserved for this namespace until its ClusterDomainClaim is deleted.
    risk: leak
    sparesData: true
    source: knative/serving pkg/client/injection/reconciler/serving/v1beta1/domainmapping/controller.go

  - name: ingresses.networking.internal.knative.dev
    owner: Knative's networking controller
    controller:
      workloads: [net-istio-controller, net-kourier-controller, net-contour-controller, net-gateway-api-controller]
    purpose: removes what was set up on the gateway for this Ingress
    loss: Gateway settings and copies of certificate Secrets may stay behind.
    risk: leak
    sparesData: true
    source: knative-extensions/net-istio vendor/knative.dev/networking/pkg/client/injection/reconciler/networking/v1alpha1/ingress/controller.go

  # Istio

  - name: istio-finalizer.install.istio.io
    owner: the Istio operator
    controller:
      workloads: [istio-operator, "istio-operator-*"]
    purpose: uninstalls the Istio components that this object describes
    loss: The uninstall is skipped, so those components may stay installed.
    risk: leak
    source: istio/operator pkg/controller/istiocontrolplane/istiocontrolplane_controller.go

  # Calico

  - name: tigera.io/operator-cleanup
    owner: the Tigera operator
    controller: &tigera
      workloads: [tigera-operator]
    purpose: takes Calico down in a safe order
    loss: Pod networking may be removed while pods still need it.
    risk: data-loss
    advice:
      - when: running
        fix: Let the Installation's operator.tigera.io finalizers clear first. They wait for Calico's own pods to stop.
    source: tigera/operator pkg/render/finalizers.go

  - name: operator.tigera.io/*-controller
    owner: the Tigera operator
    controller: *tigera
    purpose: keeps pod networking in place until one of Calico's own components has stopped
    loss: Pod networking may be removed while pods still need it.
    risk: data-loss
    advice:
      - when: running
        fix: Look for Calico pods that do not stop.
    sparesData: true
    source: tigera/operator pkg/render/finalizers.go

  - name: tigera.io/cni-protector
    owner: the Tigera operator
    controller: *tigera
    purpose: keeps the permissions of Calico's network plugin until Calico has been taken down
    loss: The network plugin may lose its access, so that pods fail to start or stop.
    risk: data-loss
    fix: Leave it while Calico is in use. If Calico is being uninstalled, finish deleting its Installation first.
    sparesData: true
    source: tigera/operator pkg/render/node.go

  # Strimzi

  - name: strimzi.io/topic-operator
    owner: the Strimzi Topic Operator
    controller:
      workloads: ["*-entity-operator", strimzi-topic-operator]
      namespace: same
    purpose: deletes the topic in Kafka
    loss: The topic and its messages stay in Kafka, if that Kafka cluster still exists.
    risk: leak
    fix: A running Topic Operator deletes the topic and its messages. To keep them, first annotate this object with strimzi.io/managed=false.
    leaks: Kafka topic
    source: strimzi/strimzi-kafka-operator topic-operator/src/main/java/io/strimzi/operator/topic/KubernetesHandler.java

  # RabbitMQ

  - name: deletion.finalizers.rabbitmqclusters.rabbitmq.com
    owner: the RabbitMQ cluster operator
    controller:
      workloads: [rabbitmq-cluster-operator, "*-rabbitmq-cluster-operator"]
      leases: [rabbitmq-cluster-operator-leader-election]
    purpose: tells the broker pods to skip their shutdown checks, so that they can all stop
    loss: The broker pods may hang in those checks for their whole grace period, 7 days by default.
    risk: leak
    advice:
      - when: down
        fix: If the operator is gone for good and the whole cluster should go, first label its pods skipPreStopChecks=true.
    sparesData: true
    source: rabbitmq/cluster-operator internal/controller/reconcile_finalizer.go

  # Kueue

  - name: kueue.x-k8s.io/managed
    owner: Kueue
    controller: &kueue
      workloads: [kueue-controller-manager, "*-kueue-controller-manager"]
      leases: [c1f6bfd2.kueue.x-k8s.io]
    purpose: keeps the pod so that Kueue can track the group that it belongs to
    loss: Kueue may lose count of the group's pods.
    risk: leak
    heldBy:
      - {key: kueue.x-k8s.io/pod-group-name, fix: "Kueue keeps a group's pods until the group ends. If it should end, delete its Workload object, which stops and releases them all."}
    sparesData: true
    source: kubernetes-sigs/kueue pkg/constants/constants.go

  - name: kueue.x-k8s.io/resource-in-use
    owner: Kueue
    controller: *kueue
    purpose: keeps the object while Kueue's queues or jobs still use it
    loss: Whatever still uses it is left pointing at nothing.
    risk: leak
    advice:
      - when: running
        fix: Let the jobs that use it finish, and take it out of any ClusterQueue that names it.
    sparesData: true
    source: kubernetes-sigs/kueue apis/kueue/v1beta2/constants.go

  # KubeRay

  - name: ray.io/gcs-ft-redis-cleanup-finalizer
    owner: the KubeRay operator
    controller: &kuberay
      workloads: [kuberay-operator, "*-kuberay-operator"]
      leases: [ray-operator-leader]
    purpose: runs a Job that deletes the Ray cluster's data from Redis
    loss: The cluster's data stays in Redis.
    risk: leak
    advice:
      - when: running
        fix: Look at the Redis cleanup Job. It cannot be created in a namespace that is being deleted, so there the cleanup never finishes.
    leaks: Redis data
    source: ray-project/kuberay ray-operator/controllers/ray/utils/constant.go

  - name: ray.io/rayjob-finalizer
    owner: the KubeRay operator
    controller: *kuberay
    purpose: stops the job in its Ray cluster
    loss: The job may keep running if its Ray cluster outlives it.
    risk: leak
    sparesData: true
    source: ray-project/kuberay ray-operator/controllers/ray/utils/constant.go

  # GitHub Actions runners

  - name: actions.github.com/cleanup-protection
    owner: the Actions Runner Controller
    controller: &actions-runner
      workloads: ["*gha-rs-controller"]
      labels: {app.kubernetes.io/part-of: gha-rs-controller}
    purpose: keeps the credentials and permissions that a runner scale set needs for its own cleanup
    loss: A scale set that still needs them may be unable to remove its runners from GitHub.
    risk: leak
    advice:
      - when: running
        fix: Finish deleting the AutoscalingRunnerSet first.
    sparesData: true
    source: actions/actions-runner-controller controllers/actions.github.com/constants.go

  - name: autoscalingrunnerset.actions.github.com/finalizer
    owner: the Actions Runner Controller
    controller: *actions-runner
    purpose: removes the runners and deletes their scale set on GitHub
    loss: The scale set stays on GitHub, and its Secret and roles may hang when they are deleted.
    risk: leak
    advice:
      - when: running
        fix: Let running jobs finish, and check that the Secret in spec.githubConfigSecret still exists and works.
    leaks: runner scale set
    sparesData: true
    source: actions/actions-runner-controller controllers/actions.github.com/autoscalingrunnerset_controller.go

  - name: ephemeralrunner.actions.github.com/runner-registration-finalizer
    owner: the Actions Runner Controller
    controller: *actions-runner
    purpose: waits for the runner's job to end, then removes the runner from GitHub
    loss: A job that is still running is cut off, and the runner may stay listed on GitHub.
    risk: leak
    advice:
      - when: waiting
        fix: Let the job finish, or cancel it on GitHub.
    leaks: runner registration
    sparesData: true
    source: actions/actions-runner-controller controllers/actions.github.com/ephemeralrunner_controller.go

  - name: ephemeralrunner.actions.github.com/finalizer
    owner: the Actions Runner Controller
    controller: *actions-runner
    purpose: deletes the runner's pod and Secret, and the pods and Secrets made for its job
    loss: The pods and Secrets made for its job may stay behind.
    risk: leak
    sparesData: true
    source: actions/actions-runner-controller controllers/actions.github.com/ephemeralrunner_controller.go

  - name: actions.summerwind.dev/runner-pod
    owner: the Actions Runner Controller
    controller: &summerwind
      workloads: [actions-runner-controller, "*-actions-runner-controller"]
    purpose: waits for the runner's job to end, then removes the runner from GitHub
    loss: The runner may stay listed on GitHub.
    risk: leak
    advice:
      - when: failing
        fix: Check the controller's GitHub credentials.
    leaks: runner registration
    sparesData: true
    source: actions/actions-runner-controller controllers/actions.summerwind.net/runner_pod_controller.go

  - name: actions.summerwind.dev/linked-resources
    owner: the Actions Runner Controller
    controller: *summerwind
    purpose: deletes the pods and Secrets that the runner made for its job
    loss: Pods and Secrets whose runner-pod label names this pod may stay behind.
    risk: leak
    sparesData: true
    source: actions/actions-runner-controller controllers/actions.summerwind.net/runner_pod_controller.go

  # VictoriaMetrics

  - name: apps.victoriametrics.com/finalizer
    owner: the VictoriaMetrics operator
    controller:
      workloads: [victoria-metrics-operator, "*-victoria-metrics-operator", vm-operator]
      leases: [57410f0d.victoriametrics.com]
    purpose: lets the operator release the objects that it made, and detach a claim that is to be kept
    loss: Objects that the operator made for this one may keep the same finalizer and hang next.
    risk: leak
    advice:
      - when: silent
        fix: Check whether this object was deleted without the VictoriaMetrics object that owns it. Older operators never release it in that case.
    disowns: [PersistentVolumeClaim]
    source: VictoriaMetrics/operator api/operator/v1beta1/vmextra_types.go

  # Kopf

  - name: kopf.zalando.org/KopfFinalizerMarker
    owner: an operator built with Kopf
    purpose: runs that operator's deletion handlers and stops its background tasks
    loss: That operator's cleanup is skipped, whatever it is.
    risk: leak
    source: nolar/kopf kopf/_cogs/configs/configuration.py

  # KubeVirt

  - name: foregroundDeleteVirtualMachine
    owner: KubeVirt's virt-controller
    controller: &virt-controller
      workloads: [virt-controller]
      labels: {kubevirt.io: virt-controller}
    purpose: keeps the instance until its launcher pod has gone
    loss: The virtual machine may still run, and a new one could then write to the same disks.
    risk: data-loss
    sparesData: true
    source: kubevirt/kubevirt staging/src/kubevirt.io/api/core/v1/types.go

  - name: kubevirt.io/foregroundDeleteVirtualMachine
    owner: KubeVirt's virt-controller
    controller: *virt-controller
    purpose: keeps the instance until its launcher pod has gone
    loss: The virtual machine may still run, and a new one could then write to the same disks.
    risk: data-loss
    sparesData: true
    source: kubevirt/kubevirt staging/src/kubevirt.io/api/core/v1/types.go

  - name: kubevirt.io/virtualMachineControllerFinalize
    owner: KubeVirt's virt-controller
    controller: *virt-controller
    purpose: lets the controller see the virtual machine stop before it goes
    loss: The virtual machine may still run, and a new one could then write to the same disks.
    risk: data-loss
    sparesData: true
    source: kubevirt/kubevirt staging/src/kubevirt.io/api/core/v1/types.go

  # Velero

  - name: restores.velero.io/external-resources-finalizer
    owner: Velero
    controller:
      workloads: [velero, "*-velero"]
    purpose: deletes the restore's log and results from the backup storage
    loss: Those files stay in the backup storage. Nothing that was restored is touched.
    risk: leak
    source: vmware-tanzu/velero pkg/controller/restore_controller.go

  - name: velero.io/data-upload-download-finalizer
    owner: Velero's node agent
    controller:
      workloads: [node-agent]
    purpose: cancels the transfer, and removes the pod and the volume that it uses
    loss: The transfer may go on, and its pod, claim and snapshot may stay behind.
    risk: leak
    source: vmware-tanzu/velero pkg/controller/data_upload_controller.go

  # CloudNativePG

  - name: cnpg.io/delete*
    kinds: [Database, DatabaseRole, Publication, Subscription]
    owner: the primary instance of its CloudNativePG cluster
    controller:
      hidden: true
    purpose: drops it in PostgreSQL, if its reclaim policy is delete
    loss: It stays in PostgreSQL, if the cluster is still there.
    risk: leak
    fix: The cluster's primary pod does this, not the operator, so the Cluster in spec.cluster has to be running.
    source: cloudnative-pg/cloudnative-pg pkg/utils/finalizers.go

  # Operator Lifecycle Manager

  - name: operators.coreos.com/csv-cleanup
    owner: the Operator Lifecycle Manager
    controller:
      workloads: [olm-operator]
    purpose: deletes the cluster-wide roles, bindings and webhooks that were installed for the operator
    loss: Those stay behind, and a webhook without its operator can refuse writes.
    risk: leak
    sparesData: true
    source: operator-framework/operator-lifecycle-manager pkg/controller/operators/olm/operator.go
