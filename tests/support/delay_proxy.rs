//! A slow link to the API server. It works on TCP, so TLS handshakes pay for their round trips too.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::net::tcp::{OwnedReadHalf, OwnedWriteHalf};
use tokio::time::{Instant, sleep, sleep_until};

use super::lab::Lab;
use super::net::{Endpoint, Listener};

pub struct DelayProxy {
    endpoint: Endpoint,
    connections: Arc<AtomicUsize>,
    _listener: Listener,
}

impl Lab {
    pub fn delay_proxy(&self, round_trip: Duration) -> DelayProxy {
        let upstream = self.endpoint().address().to_owned();
        let connections = Arc::new(AtomicUsize::new(0));
        let counter = connections.clone();
        let listener = Listener::start(move |client| {
            counter.fetch_add(1, Ordering::Relaxed);
            let upstream = upstream.clone();
            async move {
                // What TCP's own handshake would have cost.
                sleep(round_trip).await;
                let server = TcpStream::connect(upstream).await?;
                server.set_nodelay(true)?;
                let ((from_client, to_client), (from_server, to_server)) = (client.into_split(), server.into_split());
                let one_way = round_trip / 2;
                tokio::try_join!(carry(from_client, to_server, one_way), carry(from_server, to_client, one_way))?;
                Ok(())
            }
        });
        let endpoint = Endpoint { url: format!("https://127.0.0.1:{}", listener.port), ..self.endpoint().clone() };
        DelayProxy { endpoint, connections, _listener: listener }
    }
}

impl DelayProxy {
    /// For `Invocation::via`.
    pub fn endpoint(&self) -> &Endpoint {
        &self.endpoint
    }

    pub fn connections(&self) -> usize {
        self.connections.load(Ordering::Relaxed)
    }
}

/// Reads ahead of the writer, so that the delay adds latency and does not limit bandwidth.
async fn carry(mut from: OwnedReadHalf, mut to: OwnedWriteHalf, delay: Duration) -> io::Result<()> {
    let (sender, mut in_flight) = tokio::sync::mpsc::unbounded_channel();
    let read = async move {
        let mut buffer = vec![0; 64 * 1024];
        while let Ok(count @ 1..) = from.read(&mut buffer).await {
            let _ = sender.send((Instant::now() + delay, buffer[..count].to_vec()));
        }
        Ok(())
    };
    let write = async move {
        while let Some((due, bytes)) = in_flight.recv().await {
            sleep_until(due).await;
            to.write_all(&bytes).await?;
        }
        to.shutdown().await
    };
    tokio::try_join!(read, write).map(drop)
}
