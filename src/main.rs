use clap::Parser;
use kubectl_unstick::cluster::connect::{ConnectFlags, connect, explain_transport_error};

#[derive(Parser)]
struct Flags {
    #[command(flatten)]
    connection: ConnectFlags,
    words: Vec<String>,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let connection = connect(&Flags::parse().connection).await?;
    let version = connection.client.apiserver_version().await.map_err(|error| explain_transport_error(&error).0)?;
    println!("Context {}, namespace {}: {}", connection.context, connection.namespace, version.git_version);
    Ok(())
}
