//! A cloud's refusal of a permission, and the command that grants just that one.

use crate::mask::pattern;
use crate::model::{Advice, Command};

const RETRIES: &str = "The controller retries by itself, usually within 5 minutes.";

/// What it means, the gist of the message, and the fix. `{thing}` is what is being deleted.
type Recognised = Option<(&'static str, Option<String>, Advice)>;

pub fn recognise(message: &str) -> Recognised {
    [azure_permission, aws_permission, aws_security_group, google_permission].iter().find_map(|it| it(message))
}

/// Group 1 of the pattern, which is compiled only for a message that is known to be of its kind.
fn extract<'a>(message: &'a str, source: &str) -> Option<&'a str> {
    Some(pattern(source).captures(message)?.get(1)?.as_str())
}

fn azure_permission(message: &str) -> Recognised {
    let code = ["LinkedAuthorizationFailed", "AuthorizationFailed"].into_iter().find(|code| message.contains(code))?;
    // Relayed through JSON, the quotes can be escaped.
    let message = message.replace("\\u0027", "'").replace("\\'", "'");
    let client = extract(&message, r"client '([\w.@-]+)'").or_else(|| extract(&message, r"object id '([\w-]+)'"))?;
    let (_, denial) = message.split_once("does not have")?;
    let action = extract(denial, r"action(?:\(s\))? '([\w./*, -]+)'")?;
    let scopes = extract(denial, r"scope(?:\(s\))? '(/[\w./(), -]+)'")?;
    let brief = format!("{code}: client {client} may not perform {action} on {scopes}");
    let mut roles = action.split(',').map(azure_role);
    let role = roles.next().flatten().filter(|first| roles.all(|other| other == Some(first)));
    let grants = role.into_iter().flat_map(|role| {
        let create = ["az", "role", "assignment", "create", "--assignee", client, "--role", role, "--scope"];
        scopes.split(',').map(move |scope| Command::new(create).args([scope.trim()]))
    });
    let what = if role.is_some() { "that permission" } else { action };
    let advice = Advice::new(format!("Grant {what}, on that scope only. {RETRIES}"), grants);
    Some(("Azure refuses to delete its {thing}", Some(brief), advice))
}

/// A built-in role that is known to include the action.
fn azure_role(action: &str) -> Option<&'static str> {
    let action = action.trim().to_lowercase();
    match action.split('/').collect::<Vec<_>>()[..] {
        ["microsoft.network", ..] => Some("Network Contributor"),
        ["microsoft.compute", "virtualmachines" | "virtualmachinescalesets" | "availabilitysets", ..]
        | ["microsoft.compute", "disks", "read" | "write" | "delete"] => Some("Virtual Machine Contributor"),
        ["microsoft.managedidentity", "userassignedidentities", "assign", "action"] => {
            Some("Managed Identity Operator")
        }
        _ => None,
    }
}

fn aws_permission(message: &str) -> Recognised {
    let (before, after) = message.split_once("is not authorized to perform: ")?;
    let action = extract(after, r"^([\w-]+:\w+)").filter(|action| !action.starts_with("sts:"))?;
    let caller = extract(before, r"(arn:[\w:/+=,.@-]+)")?;
    let resource = extract(after, r"on resource: (arn:[\w:/+=,.@*-]*[\w*])");
    let brief = format!("AccessDenied: {caller} may not perform {action} on {}", resource.unwrap_or("it"));
    let statement = serde_json::json!({"Effect": "Allow", "Action": action, "Resource": resource.unwrap_or("*")});
    let policy = serde_json::json!({"Version": "2012-10-17", "Statement": [statement]}).to_string();
    let name = format!("allow-{}", action.replace(':', "-"));
    // An added policy cannot outweigh an explicit deny.
    let role = extract(caller, r"assumed-role/([\w+=,.@-]+)").filter(|_| !message.contains("explicit deny"));
    // A grant on everything, or over identities, is not for a tired person to paste.
    let role = role.filter(|_| resource.is_some_and(|arn| !arn.contains('*')) && !action.starts_with("iam:"));
    let grant = role.map(|role| {
        Command::new([
            "aws",
            "iam",
            "put-role-policy",
            "--role-name",
            role,
            "--policy-name",
            &name,
            "--policy-document",
            &policy,
        ])
    });
    Some((
        "AWS refuses to delete its {thing}",
        Some(brief),
        Advice::new(format!("Allow {action} for that role. {RETRIES}"), grant),
    ))
}

fn aws_security_group(message: &str) -> Recognised {
    let is_referred_to = message.contains("DependencyViolation") && message.contains("sg-");
    if !(is_referred_to || message.contains("failed to delete securityGroup")) {
        return None;
    }
    let searches = extract(message, r"\b(sg-[0-9a-f]+)").into_iter().flat_map(|group| {
        [("describe-security-groups", "ip-permission.group-id"), ("describe-network-interfaces", "group-id")].map(
            |(call, filter)| Command::new(["aws", "ec2", call, "--filters", &format!("Name={filter},Values={group}")]),
        )
    });
    let advice = Advice::new(
        format!("Remove the rule or network interface that still refers to the security group. {RETRIES}"),
        searches,
    );
    Some(("something in AWS still refers to the security group of its {thing}", None, advice))
}

fn google_permission(message: &str) -> Recognised {
    let (_, after) = message.split_once("Required '")?;
    let permission = extract(after, r"^([\w.]+)' permission")?;
    let resource = extract(after, r"permission for '([\w./-]+)'")?;
    const BALANCER_PARTS: &str = "addresses backendServices forwardingRules globalAddresses globalForwardingRules \
        healthChecks httpHealthChecks instanceGroups networkEndpointGroups regionBackendServices regionHealthChecks \
        sslCertificates targetHttpProxies targetHttpsProxies targetPools urlMaps";
    let hint = match permission.split('.').collect::<Vec<_>>()[..] {
        ["compute", "firewalls", _] => ", for example through roles/compute.securityAdmin",
        ["compute", part, _] if BALANCER_PARTS.split(' ').any(|known| known == part) => {
            ", for example through roles/compute.loadBalancerAdmin"
        }
        _ => "",
    };
    let advice = Advice::new(
        format!("Give the controller's service account {permission} in the project of {resource}{hint}. {RETRIES}"),
        [],
    );
    Some((
        "Google Cloud refuses to delete its {thing}",
        Some(format!("403: it lacks {permission} on {resource}")),
        advice,
    ))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Word;

    fn commands(message: &str) -> Vec<String> {
        let text = |word: &Word| if let Word::Text(text) = word { text.clone() } else { String::new() };
        let advice = recognise(message).unwrap().2;
        advice.commands.iter().map(|command| command.0.iter().map(text).collect::<Vec<_>>().join(" ")).collect()
    }

    #[test]
    fn azure_gets_the_linked_scope_and_not_the_permitted_one() {
        let message = "Code=\"LinkedAuthorizationFailed\" The client 'c1' with object id 'o1' has permission to perform action \
            'Microsoft.Network/loadBalancers/write' on scope '/s/lb'; however, it does not have permission to perform action(s) \
            'Microsoft.Network/virtualNetworks/subnets/join/action' on the linked scope(s) '/s/a,/s/b' or they are invalid.";
        let grant = "az role assignment create --assignee c1 --role Network Contributor --scope";
        assert_eq!(commands(message), [format!("{grant} /s/a"), format!("{grant} /s/b")]);
    }

    #[test]
    fn aws_gets_one_action_on_one_resource_unless_denied_outright() {
        let message = "AccessDenied: User: arn:aws:sts::1:assumed-role/lbc/s is not authorized to perform: \
            elasticloadbalancing:DeleteLoadBalancer on resource: arn:aws:elasticloadbalancing:r:1:loadbalancer/net/a/b";
        let command = &commands(message)[0];
        assert!(
            command.contains("--role-name lbc")
                && command.contains(r#""Resource":"arn:aws:elasticloadbalancing:r:1:loadbalancer/net/a/b""#)
        );
        assert!(commands(&format!("{message} with an explicit deny")).is_empty());
        assert!(commands(message.split(" on resource").next().unwrap()).is_empty());
        assert!(commands(&message.replace("net/a/b", "*")).is_empty());
        assert!(commands(&message.replace("elasticloadbalancing:DeleteLoadBalancer", "iam:PassRole")).is_empty());
    }

    #[test]
    fn a_role_is_named_only_where_it_has_the_permission() {
        let azure = "AuthorizationFailed: The client 'c1' does not have authorization to perform action \
            'Microsoft.Compute/snapshots/delete' over scope '/s/a'";
        let advice = recognise(azure).unwrap().2;
        assert!(advice.commands.is_empty() && advice.summary.contains("Microsoft.Compute/snapshots/delete"));
        assert!(commands(&azure.replace("snapshots", "disks"))[0].contains("Virtual Machine Contributor"));
        let google = |part: &str| {
            recognise(&format!("Required 'compute.{part}.delete' permission for 'p/x'")).unwrap().2.summary
        };
        assert!(google("disks").contains("compute.disks.delete") && !google("disks").contains("roles/"));
        assert!(google("forwardingRules").contains("loadBalancerAdmin"));
    }
}
