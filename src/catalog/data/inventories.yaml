# The projects that delete objects without owner references. Every entry with `deletes` is here, so that a search for them
# parses one file.
finalizers:

  # Argo CD

  - name: resources-finalizer.argocd.argoproj.io*
    kinds: [Application]
    owner: the Argo CD application controller
    controller: &argo-cd
      workloads: [argocd-application-controller, "*-argocd-application-controller", "*argo-cd-application-controller", openshift-gitops-application-controller]
      labels: {app.kubernetes.io/name: argocd-application-controller}
      hidden: true
    purpose: deletes everything that the Application deployed
    loss: What it deployed keeps running, with nothing managing it.
    risk: leak
    advice:
      - says: requires manual confirmation
        holds: true
        fix: A resource is marked Delete=confirm. If it really should go, give the Application the annotation argocd.argoproj.io/deletion-approved, with the current time in RFC 3339 form as its value.
      - says: appproject
        fix: Create the AppProject again if it is missing.
    needs:
      - {resource: appprojects.argoproj.io, field: spec.project}
    deletes:
      lists: [status.resources]
      local:
        - {spec.destination.server: "https://kubernetes.default.svc"}
        - {spec.destination.name: in-cluster}
        - {spec.destination.server: null, spec.destination.name: null}
      tracking:
        key: argocd.argoproj.io/tracking-id
        label: app.kubernetes.io/instance
        values: ["{metadata.name}:*", "{metadata.namespace}_{metadata.name}:*"]
      spares:
        - resource: customresourcedefinitions.apiextensions.k8s.io
        - annotations: {argocd.argoproj.io/sync-options: Delete=false}
        - annotations: {helm.sh/resource-policy: keep}
      order: syncWave
      waits: true
      keptBy: finalizer
    source: argoproj/argo-cd controller/appcontroller.go

  - name: resources-finalizer.argocd.argoproj.io*
    kinds: [AppProject]
    owner: the Argo CD application controller
    controller: *argo-cd
    purpose: keeps the project while an Application belongs to it
    loss: Its Applications are left without a project, and hang when they are deleted.
    risk: leak
    fix: Move its Applications to another project, or finish deleting them.
    usedBy:
      - {resource: applications.argoproj.io, field: spec.project}
    sparesData: true
    source: argoproj/argo-cd pkg/apis/application/v1alpha1/application_defaults.go

  - name: resources-finalizer.argocd.argoproj.io*
    kinds: [ApplicationSet]
    owner: the Argo CD ApplicationSet controller
    controller:
      workloads: [argocd-applicationset-controller, "*-applicationset-controller"]
      hidden: true
    purpose: detaches the set's Applications where its sync policy forbids deleting them
    loss: Its Applications are not detached from it.
    risk: leak
    fix: To keep its Applications, first take it out of their ownerReferences.
    disowns: [Application]
    sparesData: true
    source: argoproj/argo-cd applicationset/controllers/applicationset_controller.go

  - name: pre-delete-finalizer.argocd.argoproj.io*
    owner: the Argo CD application controller
    controller: *argo-cd
    purpose: runs the Application's PreDelete hooks, then removes them
    loss: The hooks are skipped or left behind, so whatever they should do before the deletion may not be done.
    risk: leak
    advice:
      - when: silent
        fix: Look for a PreDelete hook that fails or never ends.
    source: argoproj/argo-cd pkg/apis/application/v1alpha1/application_defaults.go

  - name: post-delete-finalizer.argocd.argoproj.io*
    owner: the Argo CD application controller
    controller: *argo-cd
    purpose: runs the Application's PostDelete hooks, then removes them
    loss: The hooks are skipped or left behind.
    risk: leak
    advice:
      - says: no clusters with
        fix: Its destination cluster is gone. Older versions then never let go, and only a release helps.
      - when: silent
        fix: Look for a PostDelete hook that fails or never ends.
    source: argoproj/argo-cd pkg/apis/application/v1alpha1/application_defaults.go

  - name: argocd.argoproj.io/hook-finalizer
    owner: the Argo CD application controller
    controller: *argo-cd
    purpose: keeps a sync hook until Argo CD has read its result
    loss: A sync that is still running may miss the hook's result.
    risk: leak
    advice:
      - when: running
        fix: Let the sync finish. If it has, look for a mutating policy that breaks updates to this object.
    sparesData: true
    source: argoproj/argo-cd gitops-engine/pkg/sync/hook/hook.go

  # Flux

  - name: finalizers.fluxcd.io
    kinds: [Kustomization]
    owner: Flux's kustomize-controller
    controller:
      workloads: [kustomize-controller]
      leases: [kustomize-controller-leader-election]
    purpose: deletes everything that the Kustomization applied, if pruning is on
    loss: The objects in status.inventory keep running, with nothing managing them.
    risk: leak
    fix: To keep what it applied instead, set spec.suspend to true.
    deletes:
      lists: [status.inventory.entries]
      unless:
        - {spec.suspend: true}
        - {spec.deletionPolicy: Orphan}
        - {spec.prune: false, spec.deletionPolicy: MirrorPrune}
        - {spec.prune: false, spec.deletionPolicy: null}
        - {status.inventory: null}
      local: [{spec.kubeConfig: null}]
      tracking: {key: kustomize.toolkit.fluxcd.io/name, values: ["{metadata.name}"]}
      spares:
        - annotations: {kustomize.toolkit.fluxcd.io/prune: disabled}
        - labels: {kustomize.toolkit.fluxcd.io/prune: disabled}
        - annotations: {kustomize.toolkit.fluxcd.io/reconcile: disabled}
        - labels: {kustomize.toolkit.fluxcd.io/reconcile: disabled}
      keptBy: spec.suspend
    source: fluxcd/kustomize-controller internal/controller/kustomization_controller.go

  - name: finalizers.fluxcd.io
    kinds: [HelmRelease]
    owner: Flux's helm-controller
    controller:
      workloads: [helm-controller]
      leases: [helm-controller-leader-election]
    purpose: uninstalls the Helm release
    loss: The release stays installed, along with any webhooks and other cluster-wide objects in it.
    risk: leak
    fix: To keep the release instead, set spec.suspend to true.
    advice:
      - when: failing
        fix: Check that the account in spec.serviceAccountName, if any, still exists.
    deletes:
      helmRelease:
        name: ["{status.history.name}", "{spec.releaseName}", "{spec.targetNamespace}-{metadata.name}", "{metadata.name}"]
        namespace: ["{status.storageNamespace}", "{spec.storageNamespace}", "{metadata.namespace}"]
      unless: [{spec.suspend: true}]
      local: [{spec.kubeConfig: null}]
      keptBy: spec.suspend
    source: fluxcd/helm-controller internal/controller/helmrelease_controller.go

  - name: finalizers.fluxcd.io
    kinds: [GitRepository, HelmRepository, HelmChart, OCIRepository, Bucket]
    owner: Flux's source-controller
    controller:
      workloads: [source-controller]
      leases: [source-controller-leader-election]
    purpose: deletes the files that Flux downloaded for this source
    loss: Cached files may stay in the controller's storage.
    risk: leak
    sparesData: true
    source: fluxcd/source-controller api/v1/condition_types.go

  - name: finalizers.fluxcd.io
    owner: the Flux controller for this type
    purpose: lets Flux clean up after this object
    loss: Its cleanup is skipped.
    risk: leak
    source: fluxcd/source-controller api/v1/condition_types.go

  # Crossplane

  - name: finalizer.managedresource.crossplane.io
    owner: the Crossplane provider
    controller: &crossplane-provider
      workloads:
        - provider-{service}-*
        - provider-*-{service}-*
        - upbound-provider-*-{service}-*
        - crossplane-contrib-provider-{service}-*
        - crossplane-contrib-provider-*-{service}-*
    purpose: deletes the external resource that this object manages
    loss: The external resource stays, unmanaged, and may keep billing.
    risk: leak
    fix: To keep the real resource instead of deleting it, set spec.deletionPolicy to Orphan or leave Delete out of spec.managementPolicies.
    leaks: external resource
    events: [CannotDeleteExternalResource, CannotConnectToProvider, CannotObserveExternalResource]
    heldBy: &crossplane-paused
      - {key: crossplane.io/paused, contains: "true", fix: Remove that annotation if the deletion should go on. Crossplane then deletes what this object manages.}
    source: crossplane/crossplane-runtime pkg/reconciler/managed/reconciler.go

  - name: in-use.crossplane.io
    owner: the Crossplane provider
    controller: *crossplane-provider
    purpose: keeps the ProviderConfig while managed resources use it
    loss: Resources that still use it can no longer be updated or deleted.
    risk: leak
    advice:
      - when: running
        fix: Finish deleting the managed resources that use it. Its ProviderConfigUsages name them.
    sparesData: true
    source: crossplane/crossplane-runtime pkg/reconciler/providerconfig/reconciler.go

  - name: finalizer.apiextensions.crossplane.io
    owner: Crossplane
    controller: &crossplane
      workloads: [crossplane]
      leases: [crossplane-leader-election-core]
    purpose: deletes the composite resource behind this claim
    loss: The composite resource and its external resources may stay and keep billing.
    risk: leak
    advice:
      - when: running
        fix: Look at the composite resource named in spec.resourceRef.
    heldBy: *crossplane-paused
    deletes:
      lists: [spec.resourceRef]
      unless: [{spec.resourceRef: null}]
    source: crossplane/crossplane internal/controller/apiextensions/claim/reconciler.go

  - name: composite.apiextensions.crossplane.io
    owner: Crossplane
    controller: *crossplane
    purpose: keeps the composite resource until Crossplane has handled its deletion
    loss: Everything that it composed is deleted next, as in a normal deletion, including external resources and their data.
    risk: data-loss
    heldBy: *crossplane-paused
    deletes:
      lists: [spec.resourceRefs, spec.crossplane.resourceRefs]
    source: crossplane/crossplane internal/controller/apiextensions/composite/reconciler.go

  - name: defined.apiextensions.crossplane.io
    owner: Crossplane
    controller: *crossplane
    purpose: deletes every composite resource of this type, then the type itself
    loss: The type is deleted next with all its composite resources, which may hang or take their external resources and data with them.
    risk: data-loss
    advice:
      - when: running
        fix: Free the remaining composite resources of this type.
    source: crossplane/crossplane internal/controller/apiextensions/definition/reconciler.go

  - name: offered.apiextensions.crossplane.io
    owner: Crossplane
    controller: *crossplane
    purpose: deletes every claim of this type, then the claim type itself
    loss: The claim type is deleted next with all its claims, which may hang or take their external resources and data with them.
    risk: data-loss
    advice:
      - when: running
        fix: Free the remaining claims of this type, in every namespace.
    source: crossplane/crossplane internal/controller/apiextensions/offered/reconciler.go

  - name: revision.pkg.crossplane.io
    owner: Crossplane
    controller: *crossplane
    purpose: takes the package out of Crossplane's dependency Lock
    loss: A stale entry may stay in the Lock.
    risk: leak
    source: crossplane/crossplane internal/controller/pkg/revision/reconciler.go

  - name: usage.apiextensions.crossplane.io
    owner: Crossplane
    controller: *crossplane
    purpose: keeps one resource from being deleted until the resource that uses it is gone
    loss: The protected resource can then be deleted while it is still in use.
    risk: leak
    advice:
      - when: running
        fix: If spec.by names a resource that still exists, finish deleting that first.
    sparesData: true
    source: crossplane/crossplane internal/controller/protection/usage/reconciler.go

  # Percona

  - name: percona.com/delete-pxc-pvc
    kinds: [PerconaXtraDBCluster]
    owner: Percona's XtraDB Cluster operator
    controller: &pxc
      workloads: [percona-xtradb-cluster-operator, "*pxc-operator"]
    purpose: deletes the claims of the database, and its Secrets
    loss: The claims and their disks stay.
    risk: leak
    deletes:
      selects:
        - resource: persistentvolumeclaims
          labels: {app.kubernetes.io/instance: "{metadata.name}", app.kubernetes.io/component: pxc}
      keptBy: finalizer
    source: percona/percona-xtradb-cluster-operator pkg/controller/pxc/controller.go

  - name: percona.com/delete-proxysql-pvc
    kinds: [PerconaXtraDBCluster]
    owner: Percona's XtraDB Cluster operator
    controller: *pxc
    purpose: deletes the claims of ProxySQL
    loss: The claims and their disks stay.
    risk: leak
    deletes:
      selects:
        - resource: persistentvolumeclaims
          labels: {app.kubernetes.io/instance: "{metadata.name}", app.kubernetes.io/component: proxysql}
      keptBy: finalizer
    source: percona/percona-xtradb-cluster-operator pkg/controller/pxc/controller.go

  - name: percona.com/delete-psmdb-pvc
    kinds: [PerconaServerMongoDB]
    owner: Percona's MongoDB operator
    controller: &psmdb {workloads: [percona-server-mongodb-operator, "*psmdb-operator"]}
    purpose: deletes the claims of the database, and its Secrets
    loss: The claims and their disks stay.
    risk: leak
    deletes:
      selects:
        - resource: persistentvolumeclaims
          labels: {app.kubernetes.io/instance: "{metadata.name}", app.kubernetes.io/name: percona-server-mongodb}
      keptBy: finalizer
    source: percona/percona-server-mongodb-operator pkg/controller/perconaservermongodb/finalizers.go

  - name: percona.com/delete-mysql-pvc
    kinds: [PerconaServerMySQL]
    owner: Percona's MySQL operator
    controller: &mysql {workloads: [percona-server-mysql-operator, "*ps-operator"]}
    purpose: deletes the claims of the database, and its Secrets
    loss: The claims and their disks stay.
    risk: leak
    deletes:
      selects:
        - resource: persistentvolumeclaims
          labels: {app.kubernetes.io/instance: "{metadata.name}", app.kubernetes.io/component: database}
      keptBy: finalizer
    source: percona/percona-server-mysql-operator pkg/controller/ps/controller.go

  - name: percona.com/delete-pvc
    kinds: [PerconaPGCluster]
    owner: Percona's PostgreSQL operator
    controller: {workloads: [percona-postgresql-operator, "*pg-operator"]}
    purpose: deletes the claims of the database and its local backups, and its Secrets
    loss: The claims and their disks stay.
    risk: leak
    deletes:
      selects:
        - resource: persistentvolumeclaims
          labels: {postgres-operator.crunchydata.com/cluster: "{metadata.name}"}
      keptBy: finalizer
    source: percona/percona-postgresql-operator percona/controller/pgcluster/finalizer.go

  - name: percona.com/delete-pxc-pods-in-order
    owner: Percona's XtraDB Cluster operator
    controller: *pxc
    purpose: stops the database's pods one after the other, the primary last
    loss: The pods are stopped all at once.
    risk: leak
    sparesData: true
    source: percona/percona-xtradb-cluster-operator pkg/controller/pxc/controller.go

  - name: percona.com/delete-psmdb-pods-in-order
    owner: Percona's MongoDB operator
    controller: *psmdb
    purpose: stops the database's pods one after the other, the primary last
    loss: The pods are stopped all at once.
    risk: leak
    sparesData: true
    source: percona/percona-server-mongodb-operator pkg/controller/perconaservermongodb/finalizers.go

  - name: percona.com/delete-mysql-pods-in-order
    owner: Percona's MySQL operator
    controller: *mysql
    purpose: stops the database's pods one after the other, the primary last
    loss: The pods are stopped all at once.
    risk: leak
    sparesData: true
    source: percona/percona-server-mysql-operator pkg/controller/ps/controller.go

  # Longhorn

  - name: longhorn.io
    owner: the Longhorn manager
    controller: &longhorn
      workloads: [longhorn-manager]
    purpose: lets Longhorn take down the volume, replica or other part that this object stands for
    loss: Longhorn's cleanup is skipped, so a volume's data may become unreachable or stay on the nodes.
    risk: data-loss
    fix: To remove Longhorn with all its volumes, set its deleting-confirmation-flag and run its uninstall job.
    source: longhorn/longhorn-manager datastore/longhorn.go

  - name: longhorn.io
    kinds: [Volume]
    owner: the Longhorn manager
    controller: *longhorn
    purpose: deletes the volume's replicas and snapshots, and then its PersistentVolume and claim
    loss: Longhorn's cleanup is skipped, so a volume's data may become unreachable or stay on the nodes.
    risk: data-loss
    fix: To remove Longhorn with all its volumes, set its deleting-confirmation-flag and run its uninstall job.
    deletes:
      selects:
        - resource: persistentvolumes
          fields: {spec.csi.driver: driver.longhorn.io, spec.csi.volumeHandle: "{metadata.name}"}
        - resource: persistentvolumes
          fields: {metadata.name: "{status.kubernetesStatus.pvName}"}
        - resource: persistentvolumeclaims
          namespace: "{status.kubernetesStatus.namespace}"
          fields: {metadata.name: "{status.kubernetesStatus.pvcName}"}
      wipesVolumes: true
    source: longhorn/longhorn-manager controller/volume_controller.go
