//! A ServiceCIDR is held by Services whose addresses no other range covers.

use std::net::IpAddr;

use ipnet::IpNet;
use k8s_openapi::api::core::v1::Service;

use super::users;
use crate::cluster::{Query, Read};
use crate::diagnose::case::Case;
use crate::model::{Blocker, Json, Object, ResourceType};

pub async fn examine(case: &Case<'_>, name: &str) -> Blocker {
    users::built_in(case, name, uncovered_services(case).await).await
}

async fn uncovered_services(case: &Case<'_>) -> Read<Vec<Object>> {
    let (ty, everywhere) = (ResourceType::of::<Service>(), Query::default());
    let (ranges, services) = tokio::try_join!(case.list(&case.object.ty, &everywhere), case.list(&ty, &everywhere))?;
    let covers = |range: &Object, address: &IpAddr| {
        range
            .texts("spec.cidrs")
            .iter()
            .any(|cidr| cidr.parse::<IpNet>().is_ok_and(|network| network.contains(address)))
    };
    let needs_it = |address: IpAddr| {
        covers(&case.object, &address) && !ranges.iter().any(|range| !range.is_deleting() && covers(range, &address))
    };
    let holds = |service: &&Object| {
        service.texts("spec.clusterIPs").iter().filter_map(|address| address.parse().ok()).any(needs_it)
    };
    Ok(services.iter().filter(holds).cloned().collect())
}
