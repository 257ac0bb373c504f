# Finalizers of controllers that manage load balancers, gateways, machines and other cloud resources.
finalizers:
  # AWS Load Balancer Controller

  - name: service.k8s.aws/resources
    owner: the AWS Load Balancer Controller
    controller: &aws-load-balancer
      workloads: [aws-load-balancer-controller, "*-aws-load-balancer-controller"]
      labels: {app.kubernetes.io/name: aws-load-balancer-controller}
      leases: [aws-load-balancer-controller-leader]
    purpose: deletes the network load balancer, its target groups and its security groups
    loss: The load balancer, its target groups and its security groups stay in AWS, and billing goes on.
    risk: leak
    leaks: load balancer
    events: [FailedDeployModel, FailedBuildModel, FailedRemoveFinalizer]
    heldBy:
      - key: service.beta.kubernetes.io/aws-load-balancer-attributes
        contains: deletion_protection.enabled=true
        fix: If the load balancer really should go, set deletion_protection.enabled=false in that annotation.
    sparesData: true
    source: kubernetes-sigs/aws-load-balancer-controller pkg/shared_constants/finalizers.go

  - name: ingress.k8s.aws/resources
    owner: the AWS Load Balancer Controller
    controller: *aws-load-balancer
    purpose: deletes the application load balancer, its target groups and its security groups
    loss: The load balancer, its target groups and its security groups stay in AWS, and billing goes on.
    risk: leak
    leaks: load balancer
    events: [FailedDeployModel, FailedBuildModel, FailedRemoveFinalizer]
    heldBy:
      - key: alb.ingress.kubernetes.io/load-balancer-attributes
        contains: deletion_protection.enabled=true
        fix: If the load balancer really should go, set deletion_protection.enabled=false in that annotation.
    sparesData: true
    source: kubernetes-sigs/aws-load-balancer-controller pkg/shared_constants/finalizers.go

  - name: group.ingress.k8s.aws/*
    owner: the AWS Load Balancer Controller
    controller: *aws-load-balancer
    purpose: takes this Ingress's rules off the load balancer that its group shares
    loss: Its rules may stay on the shared load balancer, which itself stays in AWS if this is the group's last Ingress.
    risk: leak
    advice:
      - when: silent
        fix: Check the events of every Ingress in the group, because an error in one holds up all of them.
    events: [FailedDeployModel, FailedBuildModel, FailedRemoveFinalizer]
    shared: true
    sparesData: true
    source: kubernetes-sigs/aws-load-balancer-controller pkg/shared_constants/finalizers.go

  - name: elbv2.k8s.aws/resources
    owner: the AWS Load Balancer Controller
    controller: *aws-load-balancer
    purpose: takes the targets out of the target group and removes the security group rules made for them
    loss: Stale targets and security group rules may stay in AWS.
    risk: leak
    events: [FailedCleanup, FailedRemoveFinalizer]
    sparesData: true
    source: kubernetes-sigs/aws-load-balancer-controller controllers/elbv2/targetgroupbinding_controller.go

  - name: gateway.k8s.aws/alb
    owner: the AWS Load Balancer Controller
    controller: *aws-load-balancer
    purpose: deletes the Gateway's application load balancer
    loss: The load balancer stays in AWS and keeps billing.
    risk: leak
    advice:
      - when: running
        fix: Move or delete the routes that are still attached to the Gateway, and check that its GatewayClass still exists.
    leaks: load balancer
    events: [FailedDeleteRoutesAttached, FailedDeployModel, FailedBuildModel, FailedRemoveFinalizer]
    sparesData: true
    source: kubernetes-sigs/aws-load-balancer-controller pkg/shared_constants/finalizers.go

  - name: gateway.k8s.aws/nlb
    owner: the AWS Load Balancer Controller
    controller: *aws-load-balancer
    purpose: deletes the Gateway's network load balancer
    loss: The load balancer stays in AWS and keeps billing.
    risk: leak
    advice:
      - when: running
        fix: Move or delete the routes that are still attached to the Gateway, and check that its GatewayClass still exists.
    leaks: load balancer
    events: [FailedDeleteRoutesAttached, FailedDeployModel, FailedBuildModel, FailedRemoveFinalizer]
    sparesData: true
    source: kubernetes-sigs/aws-load-balancer-controller pkg/shared_constants/finalizers.go

  - name: gateway.k8s.aws/gatewayclass
    owner: the AWS Load Balancer Controller
    controller: *aws-load-balancer
    purpose: keeps the class while a Gateway uses it
    loss: Any Gateway that still uses the class is ignored from then on, and hangs when it is deleted.
    risk: leak
    fix: Delete the Gateways of this class first, if they are no longer needed.
    usedBy: &gateways
      - {resource: gateways.gateway.networking.k8s.io, field: spec.gatewayClassName}
    sparesData: true
    source: kubernetes-sigs/aws-load-balancer-controller pkg/shared_constants/finalizers.go

  # Gateway API

  - name: gateway-exists-finalizer.gateway.networking.k8s.io
    owner: the gateway controller named in spec.controllerName
    purpose: keeps the class while a Gateway uses it
    loss: Any Gateway that still uses the class may be ignored by its controller, and hang when it is deleted.
    risk: leak
    fix: Delete the Gateways of this class first, if they are no longer needed.
    usedBy: *gateways
    sparesData: true
    source: kubernetes-sigs/gateway-api apis/v1/gatewayclass_types.go

  - name: httproute.k8s.aws/resources
    owner: the AWS Gateway API Controller
    controller:
      workloads: [gateway-api-controller, "*aws-gateway-controller-chart"]
    purpose: deletes the route's VPC Lattice service
    loss: The VPC Lattice service stays in AWS and keeps billing.
    risk: leak
    advice:
      - when: silent
        fix: Check that the route's Gateway and its GatewayClass still exist, and create them again if not. The controller ignores the route without them.
    leaks: VPC Lattice service
    events: [FailedDeployModel, FailedBuildModel]
    sparesData: true
    source: aws/aws-application-networking-k8s pkg/controllers/route_controller.go

  # Google Kubernetes Engine

  - name: networking.gke.io/neg-finalizer
    owner: the GKE network endpoint group controller
    controller:
      leases: [ingress-gce-neg-lock, ingress-gce-lock]
      hidden: true
    purpose: deletes the network endpoint groups in Google Cloud
    loss: The endpoint groups stay in Google Cloud, where they block the deletion of the network.
    risk: leak
    advice:
      - when: failing
        fix: Take the endpoint groups out of any backend service that still uses them.
      - when: running
        fix: Even a healthy cleanup can take over 10 minutes.
    leaks: network endpoint group
    sparesData: true
    source: kubernetes/ingress-gce pkg/utils/common/finalizer.go

  - name: networking.gke.io/ingress-finalizer
    owner: the GKE Ingress controller
    controller: &ingress-gce
      leases: [ingress-gce-lock]
      hidden: true
    purpose: deletes the Ingress's load balancer in Google Cloud
    loss: The load balancer may stay in Google Cloud and keep billing.
    risk: leak
    leaks: load balancer
    sparesData: true
    source: kubernetes/ingress-gce pkg/utils/common/finalizer.go

  - name: networking.gke.io/ingress-finalizer-V2
    owner: the GKE Ingress controller
    controller: *ingress-gce
    purpose: deletes the Ingress's load balancer in Google Cloud
    loss: The load balancer may stay in Google Cloud and keep billing.
    risk: leak
    leaks: load balancer
    sparesData: true
    source: kubernetes/ingress-gce pkg/utils/common/finalizer.go

  - name: gke.networking.io/l4-ilb-v1
    owner: the cloud controller
    controller: &gce-cloud-controller
      workloads: [cloud-controller-manager]
      leases: [cloud-controller-manager]
      namespace: kube-system
      hidden: true
    purpose: deletes the Service's internal load balancer in Google Cloud
    loss: The load balancer may stay in Google Cloud and keep billing.
    risk: leak
    leaks: load balancer
    events: [SyncLoadBalancerFailed]
    sparesData: true
    source: kubernetes/ingress-gce pkg/utils/common/finalizer.go

  - name: gke.networking.io/l4-netlb-v1
    owner: the cloud controller
    controller: *gce-cloud-controller
    purpose: deletes the Service's external load balancer in Google Cloud
    loss: The load balancer may stay in Google Cloud and keep billing.
    risk: leak
    leaks: load balancer
    events: [SyncLoadBalancerFailed]
    sparesData: true
    source: kubernetes/ingress-gce pkg/utils/common/finalizer.go

  - name: gke.networking.io/l4-ilb-v2
    owner: the GKE load balancer controller
    controller: *ingress-gce
    purpose: deletes the Service's internal load balancer in Google Cloud
    loss: The load balancer may stay in Google Cloud and keep billing.
    risk: leak
    leaks: load balancer
    events: [DeleteLoadBalancerFailed]
    sparesData: true
    source: kubernetes/ingress-gce pkg/utils/common/finalizer.go

  - name: gke.networking.io/l4-netlb-v2
    owner: the GKE load balancer controller
    controller: *ingress-gce
    purpose: deletes the Service's external load balancer in Google Cloud
    loss: The load balancer may stay in Google Cloud and keep billing.
    risk: leak
    leaks: load balancer
    events: [DeleteLoadBalancerFailed]
    sparesData: true
    source: kubernetes/ingress-gce pkg/utils/common/finalizer.go

  - name: gke.networking.io/l4-netlb-v3
    owner: the GKE load balancer controller
    controller: *ingress-gce
    purpose: deletes the Service's external load balancer in Google Cloud
    loss: The load balancer may stay in Google Cloud and keep billing.
    risk: leak
    leaks: load balancer
    events: [DeleteLoadBalancerFailed]
    sparesData: true
    source: kubernetes/ingress-gce pkg/utils/common/finalizer.go

  # Karpenter

  - name: karpenter.sh/termination
    owner: Karpenter
    controller: &karpenter
      workloads: [karpenter, "*-karpenter"]
      labels: {app.kubernetes.io/name: karpenter}
      leases: [karpenter-leader-election]
      hidden: true
    purpose: drains the node, waits for its volumes to detach and terminates the machine
    loss: The node is not drained, and its machine may keep running and billing.
    risk: leak
    advice:
      - says: drain
        fix: Look for what stops the drain, usually a PodDisruptionBudget or a pod annotated karpenter.sh/do-not-disrupt.
      - when: silent
        fix: The NodeClaim's conditions show how far it got.
    leaks: machine
    events: [FailedDraining]
    source: kubernetes-sigs/karpenter pkg/apis/v1/labels.go

  - name: karpenter.k8s.aws/termination
    owner: Karpenter
    controller: *karpenter
    purpose: waits for the nodes of this class to go, then deletes its instance profile and launch templates
    loss: The instance profile and launch templates stay in AWS.
    risk: leak
    fix: Move the workloads to nodes of another class, then delete the NodeClaims of this one, which terminates their machines.
    leaks: instance profile
    usedBy:
      - {resource: nodeclaims.karpenter.sh, field: spec.nodeClassRef.name}
    sparesData: true
    source: aws/karpenter-provider-aws pkg/apis/v1/labels.go

  # AWS Controllers for Kubernetes (ACK)

  - name: finalizers.s3.services.k8s.aws/Bucket
    owner: the ACK controller for S3
    controller: &ack
      workloads: ["ack-{service}-controller", "ack-{service}-chart", "ack-*-{service}-chart"]
      leases: ["ack-{group}"]
      hidden: true
    purpose: deletes the S3 bucket
    loss: The bucket and its contents stay in AWS and keep billing.
    risk: leak
    fix: To keep the bucket, annotate this object with services.k8s.aws/deletion-policy=retain. AWS deletes only an empty bucket, and emptying it destroys its data.
    leaks: bucket
    source: aws-controllers-k8s/s3-controller pkg/resource/bucket/descriptor.go

  - name: finalizers.*.services.k8s.aws/*
    owner: the ACK controller for this AWS service
    controller: *ack
    purpose: deletes the AWS resource that this object manages
    loss: The resource stays in AWS, unmanaged, and may keep billing.
    risk: leak
    fix: To keep the real resource instead of deleting it, annotate this object with services.k8s.aws/deletion-policy=retain.
    leaks: AWS resource
    source: aws-controllers-k8s/code-generator templates/pkg/resource/descriptor.go.tpl

  # Config Connector

  - name: cnrm.cloud.google.com/finalizer
    owner: Config Connector
    controller:
      workloads: [cnrm-controller-manager, "cnrm-controller-manager-*"]
    purpose: deletes the Google Cloud resource that this object manages
    loss: The resource stays in Google Cloud, unmanaged, and may keep billing.
    risk: leak
    fix: To keep the real resource instead of deleting it, annotate this object with cnrm.cloud.google.com/deletion-policy=abandon.
    leaks: Google Cloud resource
    events: [DeleteFailed]
    source: GoogleCloudPlatform/k8s-config-connector pkg/k8s/constants.go

  - name: cnrm.cloud.google.com/deletion-defender
    owner: Config Connector's deletion defender
    controller:
      workloads: [cnrm-deletiondefender]
    purpose: keeps the Google Cloud resource from being deleted when Config Connector is only being uninstalled
    loss: Removed without cnrm.cloud.google.com/finalizer, it lets Config Connector delete the real resource and its data.
    risk: data-loss
    fix: To keep the real resource, first annotate this object with cnrm.cloud.google.com/deletion-policy=abandon.
    together: [cnrm.cloud.google.com/finalizer]
    sparesData: true
    source: GoogleCloudPlatform/k8s-config-connector pkg/controller/deletiondefender/controller.go

  - name: configconnector.cnrm.cloud.google.com/finalizer
    owner: the Config Connector operator
    controller:
      workloads: [configconnector-operator]
    purpose: uninstalls the Config Connector controllers that this object set up
    loss: Its cleanup is skipped, so parts of Config Connector may stay installed.
    risk: leak
    fix: A ConfigConnectorContext waits until its namespace has no Config Connector objects left, and deleting those deletes their Google Cloud resources unless they are abandoned.
    source: GoogleCloudPlatform/k8s-config-connector operator/pkg/k8s/constants.go

  # Cluster API

  - name: cluster.cluster.x-k8s.io
    owner: the Cluster API controller
    controller: &cluster-api
      workloads: [capi-controller-manager]
      leases: [controller-leader-election-capi]
    purpose: deletes the cluster's workers, control plane and infrastructure, in that order
    loss: Its remaining parts hang without it, and their cloud resources may keep billing.
    risk: leak
    heldBy: &cluster-api-paused
      - &paused {key: cluster.x-k8s.io/paused, contains: "", fix: Remove that annotation if the deletion should go on. Cluster API then deletes what this object manages.}
    source: kubernetes-sigs/cluster-api api/core/v1beta2/cluster_types.go

  - name: machine.cluster.x-k8s.io
    owner: the Cluster API controller
    controller: *cluster-api
    purpose: drains the node, waits for its volumes to detach and deletes the machine
    loss: The node is not drained, and its machine may keep running and billing.
    risk: leak
    advice:
      - says: drain
        fix: If the drain can never finish, the annotation machine.cluster.x-k8s.io/exclude-node-draining skips it, and the pods die with the machine.
    leaks: machine
    heldBy:
      - *paused
      - {key: pre-drain.delete.hook.machine.cluster.x-k8s.io*, contains: "", fix: Check the controller that set that hook. It removes the annotation when its work is done.}
      - {key: pre-terminate.delete.hook.machine.cluster.x-k8s.io*, contains: "", fix: "Check the controller that set that hook, which removes it when its work is done. On a control plane machine, that work includes removing the etcd member."}
    source: kubernetes-sigs/cluster-api api/core/v1beta2/machine_types.go

  - name: cluster.x-k8s.io/machinedeployment
    owner: the Cluster API controller
    controller: *cluster-api
    purpose: deletes its MachineSets and waits until they are gone
    loss: It goes before its machines do, so one that hangs is easily missed.
    risk: leak
    advice:
      - when: running
        fix: Free its remaining Machines.
    heldBy: *cluster-api-paused
    source: kubernetes-sigs/cluster-api api/core/v1beta2/machinedeployment_types.go

  - name: cluster.x-k8s.io/machineset
    owner: the Cluster API controller
    controller: *cluster-api
    purpose: deletes its Machines and waits until they are gone
    loss: It goes before its machines do, so one that hangs is easily missed.
    risk: leak
    advice:
      - when: running
        fix: Free its remaining Machines.
    heldBy: *cluster-api-paused
    source: kubernetes-sigs/cluster-api api/core/v1beta2/machineset_types.go

  - name: machinepool.cluster.x-k8s.io
    owner: the Cluster API controller
    controller: *cluster-api
    purpose: deletes the pool's infrastructure and its Nodes
    loss: The pool's machines may keep running and billing.
    risk: leak
    advice:
      - when: silent
        fix: Check that its Cluster still exists, because the cleanup can hang without it.
    leaks: machine pool
    heldBy: *cluster-api-paused
    source: kubernetes-sigs/cluster-api api/core/v1beta2/machinepool_types.go

  - name: kubeadm.controlplane.cluster.x-k8s.io
    owner: the kubeadm control plane controller
    controller:
      workloads: [capi-kubeadm-control-plane-controller-manager]
      leases: [kubeadm-control-plane-manager-leader-election-capi]
    purpose: deletes the control plane's Machines once the workers are gone
    loss: The control plane may go before the workers, and its Machines may hang.
    risk: leak
    advice:
      - when: running
        fix: Free the cluster's remaining Machines, workers first.
    heldBy: *cluster-api-paused
    source: kubernetes-sigs/cluster-api api/controlplane/kubeadm/v1beta2/kubeadm_control_plane_types.go

  - name: awscluster.infrastructure.cluster.x-k8s.io
    owner: the Cluster API provider for AWS
    controller: &cluster-api-aws
      workloads: [capa-controller-manager]
      leases: [controller-leader-elect-capa]
    purpose: deletes the cluster's network and security groups in AWS
    loss: The network stays in AWS, and any remaining AWSMachines hang.
    risk: leak
    advice:
      - when: failing
        fix: Look in AWS for what still uses the VPC, such as load balancers made for the cluster's Services.
    leaks: VPC
    heldBy: *cluster-api-paused
    source: kubernetes-sigs/cluster-api-provider-aws api/v1beta2/awscluster_types.go

  - name: awsmachine.infrastructure.cluster.x-k8s.io
    owner: the Cluster API provider for AWS
    controller: *cluster-api-aws
    purpose: terminates the EC2 instance
    loss: The instance may keep running and billing.
    risk: leak
    advice:
      - when: silent
        fix: Check that its AWSCluster still exists, because the cleanup needs it.
    leaks: EC2 instance
    events: [FailedTerminate]
    heldBy: *cluster-api-paused
    source: kubernetes-sigs/cluster-api-provider-aws api/v1beta2/awsmachine_types.go

  # VMware

  - name: netoperator.vmware.com/service
    owner: the vSphere network operator
    controller:
      hidden: true
    purpose: lets the network operator clean up after the Service
    loss: Its cleanup is skipped, so a load balancer made for the Service may stay behind.
    risk: leak
    leaks: load balancer
    sparesData: true
    source: kubernetes-sigs/vsphere-csi-driver pull request descriptions

  # EKS Auto Mode

  - name: service.eks.amazonaws.com/resources
    owner: the load balancer controller of EKS Auto Mode
    controller:
      hidden: true
    purpose: deletes the Service's load balancer and target groups
    loss: The load balancer stays in AWS and keeps billing, and its security groups can block the deletion of the VPC.
    risk: leak
    leaks: load balancer
    events: [FailedDeployModel]
    sparesData: true
    source: closed source; as seen on the Services of EKS Auto Mode clusters

  # Azure Service Operator

  - name: serviceoperator.azure.com/finalizer
    owner: the Azure Service Operator
    controller:
      workloads: [azureserviceoperator-controller-manager]
    purpose: deletes the resource in Azure
    loss: The resource stays in Azure, unmanaged, and may keep billing.
    risk: leak
    fix: To keep the resource in Azure, set the annotation serviceoperator.azure.com/reconcile-policy to detach-on-delete before the operator tries again.
    leaks: Azure resource
    source: Azure/azure-service-operator v2/internal/reconcilers
