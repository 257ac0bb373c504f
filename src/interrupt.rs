//! Turns Ctrl-C, and the signals that mean the same, into something that can be awaited.

use std::time::Duration;

use tokio::sync::watch;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Reason {
    Signal,
    Deadline,
}

pub struct Interrupt(watch::Sender<Option<Reason>>);

impl Interrupt {
    /// Later signals are swallowed too: an impatient second Ctrl-C must not stop a webhook from being restored.
    pub fn listen() -> Self {
        let (sender, _) = watch::channel(None);
        #[cfg(unix)]
        let listeners = {
            use tokio::signal::unix::{SignalKind, signal};
            [SignalKind::interrupt(), SignalKind::terminate(), SignalKind::hangup()].map(signal)
        };
        #[cfg(windows)]
        let listeners = [tokio::signal::windows::ctrl_c()];
        for mut listener in listeners.into_iter().flatten() {
            let sender = sender.clone();
            tokio::spawn(async move {
                while listener.recv().await.is_some() {
                    sender.send_replace(Some(Reason::Signal));
                }
            });
        }
        Self(sender)
    }

    pub fn raise(&self) {
        self.0.send_replace(Some(Reason::Signal));
    }

    /// A deadline ends a run as Ctrl-C does, with every temporary change undone.
    pub fn raise_after(&self, deadline: Duration) {
        let sender = self.0.clone();
        tokio::spawn(async move {
            tokio::time::sleep(deadline).await;
            sender.send_modify(|reason| *reason = reason.or(Some(Reason::Deadline)));
        });
    }

    pub fn is_overdue(&self) -> bool {
        *self.0.borrow() == Some(Reason::Deadline)
    }

    pub fn is_raised(&self) -> bool {
        self.0.borrow().is_some()
    }

    /// Abandons the work on Ctrl-C.
    pub async fn unless_raised<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        tokio::select! {
            biased;
            () = self.comes() => None,
            result = work => Some(result),
        }
    }

    /// Lets the work go on for a moment after Ctrl-C, so that the outcome of a write is known.
    pub async fn with_grace<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        tokio::select! {
            biased;
            result = work => Some(result),
            () = async { self.comes().await; tokio::time::sleep(Duration::from_secs(2)).await } => None,
        }
    }

    async fn comes(&self) {
        // The sender is alive, so this ends only with the signal.
        let _ = self.0.subscribe().wait_for(Option::is_some).await;
    }
}
