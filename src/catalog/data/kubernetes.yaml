# Finalizers that are part of Kubernetes itself. Those on volumes and claims are in storage.yaml.
finalizers:
  - name: kubernetes
    owner: the namespace controller
    controller: &controller-manager
      leases: [kube-controller-manager]
      namespace: kube-system
      hidden: true
    purpose: deletes everything in the namespace and waits until it is gone
    loss: Whatever is left in the namespace stays stored, and comes back if the name is used again.
    risk: leak
    fix: Clear what the namespace's conditions name. It then goes by itself.
    source: kubernetes/api core/v1/types.go

  - name: foregroundDeletion
    owner: the garbage collector
    controller: *controller-manager
    purpose: keeps the object until the objects that it owns are gone
    loss: The object goes first, and what it owns is still deleted afterwards.
    risk: none
    fix: Free the objects that it owns.
    source: kubernetes/apimachinery pkg/apis/meta/v1/types.go

  - name: orphan
    owner: the garbage collector
    controller: *controller-manager
    purpose: detaches the objects that this one owns, so that they outlive it
    loss: Objects that were meant to be kept are deleted if they still name this one as their only owner.
    risk: data-loss
    fix: Take this object out of its dependents' ownerReferences. Do not run a plain kubectl delete on it again, which also drops this finalizer.
    source: kubernetes/apimachinery pkg/apis/meta/v1/types.go

  - name: customresourcecleanup.apiextensions.k8s.io
    owner: the API server
    purpose: deletes every object of this custom type and waits until they are gone
    loss: The remaining objects stay stored out of sight, and come back if the type is installed again.
    risk: leak
    fix: Free the remaining objects, in every namespace. If they cannot be listed, repair the type's conversion webhook.
    source: kubernetes/apiextensions-apiserver pkg/apis/apiextensions/v1/types.go

  - name: batch.kubernetes.io/job-tracking
    owner: the Job controller
    controller: *controller-manager
    purpose: keeps the pod until its Job has counted it
    loss: A Job that is still running may miscount its pods.
    risk: leak
    fix: Look for an admission webhook that rejects or alters updates to this pod, and repair it.
    source: kubernetes/api batch/v1/types.go

  - name: resource.kubernetes.io/delete-protection
    owner: the ResourceClaim controller
    controller: *controller-manager
    purpose: keeps the claim while a pod has its devices reserved
    loss: A device that is still in use may be given to another pod.
    risk: leak
    fix: Let the pods in status.reservedFor finish, or delete them if they are no longer needed.
    sparesData: true
    source: kubernetes/api resource/v1/types.go

  - name: networking.k8s.io/service-cidr-finalizer
    owner: the ServiceCIDR controller
    controller: *controller-manager
    purpose: keeps the range while Services have addresses that no other range covers
    loss: Those Services are left with addresses outside every range.
    risk: leak
    fix: Add another ServiceCIDR that covers those addresses, or delete the Services if they are no longer needed.
    sparesData: true
    source: kubernetes/kubernetes pkg/controller/servicecidrs/servicecidrs_controller.go

  - name: scheduling.k8s.io/podgroup-protection
    owner: the PodGroup protection controller
    controller: *controller-manager
    purpose: keeps the group until all of its pods have finished
    loss: Pods that have not finished are left naming a group that no longer exists.
    risk: leak
    fix: Let the group's pods finish, or delete them if they are no longer needed.
    usedBy:
      - {resource: pods, field: spec.schedulingGroup.podGroupName}
    sparesData: true
    source: kubernetes/kubernetes pkg/controller/scheduling/podgroupprotection/podgroup_protection_controller.go

  - name: service.kubernetes.io/load-balancer-cleanup
    owner: the cloud controller
    controller:
      workloads: [cloud-controller-manager, "*-cloud-controller-manager"]
      kinds: [Deployment, DaemonSet]
      leases: [cloud-controller-manager, "cloud-controller-manager-*", "*-cloud-controller-manager"]
      namespace: kube-system
      hidden: true
    purpose: deletes the Service's load balancer in the cloud
    loss: The load balancer, if there is one, stays in the cloud and keeps billing.
    risk: leak
    leaks: load balancer
    events: [SyncLoadBalancerFailed]
    sparesData: true
    source: kubernetes/cloud-provider service/helpers/helper.go
