# Source: https://github.com/epam/edp-keycloak-operator/issues/404
# Cause: The resource manages Keycloak's built-in master realm, which Keycloak never lets anyone delete, and the operator retries the 400 for ever.
# Fix: Annotate it with edp.epam.com/preserve-resources-on-deletion=true (or remove the finalizer), since the realm is meant to stay.
# Verdict: stuck
objects:
  - {is: Node worker}
  - {is: Deployment keycloak-operator/keycloak-operator}
  - is: Pod keycloak-operator/keycloak-operator-79c5d-b3fqh
    node: worker
    labels: {app: keycloak-operator}
    spec: {serviceAccountName: edp-keycloak-operator}
    log: |
      2026-01-01T02:57:12Z INFO Reconciling KeycloakRealm {"controller": "keycloakrealm", "controllerGroup": "v1.edp.epam.com", "controllerKind": "KeycloakRealm", "namespace": "shop", "name": "admin-settings"}
      2026-01-01T02:57:12Z INFO Start deleting keycloak realm {"controller": "keycloakrealm", "namespace": "shop", "name": "admin-settings", "keycloak_realm": "master"}
      2026-01-01T02:57:12Z ERROR an error has occurred while handling keycloak realm {"controller": "keycloakrealm", "namespace": "shop", "name": "admin-settings", "error": "failed to delete realm: error during keycloak resource deletion: failed to delete keycloak realm: 400 Bad Request: Can't remove master realm"}
      2026-01-01T02:58:30Z INFO Reconciling KeycloakRealm {"controller": "keycloakrealm", "namespace": "shop", "name": "customers"}
      2026-01-01T02:59:02Z INFO Reconciling Keycloak has been finished {"controller": "keycloak", "namespace": "shop", "name": "sso"}
  - {is: StatefulSet sso/keycloak, spec: {replicas: 1}, status: {readyReplicas: 1}}
  - {is: Keycloak.v1.edp.epam.com sso, spec: {url: "https://sso.acme.test", secret: sso-admin}, status: {connected: true}}
  - {is: Secret sso-admin}
  - is: KeycloakRealm.v1.edp.epam.com admin-settings
    deleted: 25m
    finalizers: [keycloak.realm.operator.finalizer.name]
    writes:
      - {by: manager, at: 200h ago, finalizers: [keycloak.realm.operator.finalizer.name]}
      - {by: manager, at: 3m ago, status: [available, failureCount, value]}
    spec: {realmName: master, keycloakRef: {kind: Keycloak, name: sso}}
    status: {available: false, failureCount: 16, value: "failed to delete realm: error during keycloak resource deletion: failed to delete keycloak realm: 400 Bad Request: Can't remove master realm"}
  - is: KeycloakRealm.v1.edp.epam.com customers
    finalizers: [keycloak.realm.operator.finalizer.name]
    spec: {realmName: customers, keycloakRef: {kind: Keycloak, name: sso}}
    status: {available: true, value: OK}
expect:
  keycloakrealm admin-settings: stuck; remove-finalizer admin-settings [leak]
says: ["Can't remove master realm"]
