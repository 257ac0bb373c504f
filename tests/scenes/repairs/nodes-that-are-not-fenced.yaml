objects:
  - {is: Node live}
  - {is: Pod api, node: live, labels: {app: api}, owners: [ReplicaSet api]}
  - {is: Pod bare, node: live}
  - {is: Pod overdue, node: live, deleted: 40m}
  - {is: PodDisruptionBudget api, spec: {selector: {matchLabels: {app: api}}}, status: {disruptionsAllowed: 0}}
  - {is: Node empty}
  - {is: Node reporting, ready: false}
  - {is: Lease kube-node-lease/reporting, spec: {renewTime: 5s ago}}
  - {is: Node fenced, ready: false, outOfService: true}
expect:
  node live --repair: not-deleting
  node empty: not-deleting
  node reporting --repair: not-deleting
  node fenced --repair: not-deleting
says: [PodDisruptionBudget api allows no disruption, the machine is on]
