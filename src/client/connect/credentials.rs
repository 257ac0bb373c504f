//! Works out how the user proves who they are, and keeps that proof fresh.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use http::HeaderValue;
use jiff::{SignedDuration, Timestamp};
use tokio::sync::{Mutex, OwnedMutexGuard};

use super::credential::{Credential, basic_authorization, bearer_authorization};
use super::environment::Environment;
use super::exec_plugin::ExecPlugin;
use super::kubeconfig::is_set;
use super::kubeconfig_schema::{Secret, User};
use super::oidc::Oidc;
use super::pem::{self, Identity};
use super::selection::Selection;
use crate::error::{Error, Result};
use crate::text::decode;

/// The kubelet replaces a pod's token well before it expires.
const TOKEN_FILE_LIFETIME: SignedDuration = SignedDuration::from_mins(1);

enum Source {
    Fixed(Option<HeaderValue>),
    TokenFile { path: PathBuf, fallback: Secret },
    Exec(ExecPlugin),
    Oidc(Oidc),
}

struct Login {
    source: Source,
    /// The kubeconfig's client certificate, which goes along with any token.
    identity: Option<Identity>,
}

/// A failed login is kept too: requests that wait for one prompt must not each raise another.
type Latest = Result<Arc<Credential>>;

pub(super) struct Credentials {
    login: Arc<Login>,
    latest: Arc<Mutex<Latest>>,
}

impl Credentials {
    pub async fn log_in(selection: &Selection, kuberc: &Option<String>, environment: Environment) -> Result<Self> {
        let login = Login::choose(selection, kuberc, environment)?;
        let first = Arc::new(login.obtain().await?);
        Ok(Self { login: Arc::new(login), latest: Arc::new(Mutex::new(Ok(first))) })
    }

    pub async fn current(&self) -> Latest {
        let latest = self.latest.clone().lock_owned().await;
        let credential = latest.clone()?;
        if credential.expires.is_some_and(|expires| expires <= Timestamp::now()) {
            return self.renew(latest, false).await;
        }
        Ok(credential)
    }

    /// Another credential to try after a 401, if there is one.
    pub async fn replace_rejected(&self, rejected: &Arc<Credential>) -> Result<Option<Arc<Credential>>> {
        let latest = self.latest.clone().lock_owned().await;
        let credential = latest.clone()?;
        if !Arc::ptr_eq(&credential, rejected) {
            return Ok(Some(credential));
        }
        if matches!(self.login.source, Source::Fixed(_)) || rejected.is_last_try.load(Ordering::Relaxed) {
            return Ok(None);
        }
        self.renew(latest, true).await.map(Some)
    }

    /// Runs as a task of its own: a request's deadline must not cut off a login that is rotating stored tokens.
    async fn renew(&self, mut latest: OwnedMutexGuard<Latest>, is_last_try: bool) -> Latest {
        let login = self.login.clone();
        let task = tokio::spawn(async move {
            let renewed = login.obtain().await;
            *latest = renewed.map(|credential| Arc::new(Credential { is_last_try: is_last_try.into(), ..credential }));
            latest.clone()
        });
        task.await.map_err(|_| Error::new("the login was interrupted").hint("Try again."))?
    }
}

impl Login {
    fn choose(selection: &Selection, kuberc: &Option<String>, environment: Environment) -> Result<Self> {
        let Selection { server, user, .. } = selection;
        let in_url = server.login.as_ref().map(|(name, password)| basic_authorization(name, password)).transpose()?;
        // Like kubectl, never send the kubeconfig's credentials in the clear.
        if !server.is_https() {
            return Ok(Self { source: Source::Fixed(in_url), identity: None });
        }
        let has_token = !user.token.is_empty() || is_set(&user.token_file);
        let has_password = !user.username.is_empty() || !user.password.is_empty();
        let conflict = |both| Error::new(format!("the user has both {both}")).hint("Keep only one of them.");
        if has_token && has_password {
            return Err(conflict("a token and a user name or password"));
        }
        if user.exec.is_some() && user.auth_provider.is_some() {
            return Err(conflict("an exec plugin and an auth-provider"));
        }
        let identity = configured_identity(user)?;
        let source = if in_url.is_some() {
            Source::Fixed(in_url)
        } else if is_set(&user.token_file) {
            Source::TokenFile { path: user.token_file.clone(), fallback: user.token.clone() }
        } else if has_token {
            Source::Fixed(Some(bearer_authorization(&user.token.0)?))
        } else if !user.username.is_empty() {
            Source::Fixed(Some(basic_authorization(&user.username, &user.password)?))
        } else if let Some(provider) = &user.auth_provider {
            Source::Oidc(Oidc::new(provider, selection, environment)?)
        } else if let Some(exec) = user.exec.as_ref().filter(|_| identity.is_none()) {
            let plugin = ExecPlugin::new(exec, &selection.cluster)?;
            Source::Exec(plugin.run_as(super::kuberc::permitted(&exec.command, kuberc, &environment)?))
        } else {
            Source::Fixed(None)
        };
        Ok(Self { source, identity })
    }

    async fn obtain(&self) -> Result<Credential> {
        let (authorization, expires) = match &self.source {
            Source::Exec(plugin) => return plugin.run().await,
            Source::Fixed(authorization) => (authorization.clone(), None),
            Source::Oidc(oidc) => {
                let (token, expires) = oidc.id_token().await?;
                (Some(bearer_authorization(&token.0)?), expires)
            }
            Source::TokenFile { path, fallback } => {
                let token = match read_token(path) {
                    Err(_) if !fallback.is_empty() => fallback.clone(),
                    token => token?,
                };
                (Some(bearer_authorization(&token.0)?), Timestamp::now().checked_add(TOKEN_FILE_LIFETIME).ok())
            }
        };
        Ok(Credential::new(authorization, self.identity.clone(), expires))
    }
}

fn configured_identity(user: &User) -> Result<Option<Identity>> {
    let Some(certificate) = pem::load("client-certificate", &user.client_certificate, &user.client_certificate_data)?
    else {
        return Ok(None);
    };
    let key = pem::load("client-key", &user.client_key, &user.client_key_data.0)?.ok_or_else(|| {
        Error::new("the client certificate has no key").hint("Add client-key to the kubeconfig, or pass --client-key.")
    })?;
    pem::identity(&certificate, &key).map(Some)
}

fn read_token(path: &std::path::Path) -> Result<Secret> {
    let text = std::fs::read(path).map_err(|error| error.to_string()).and_then(|bytes| decode::decode(&bytes));
    let token = text.and_then(|text| if text.trim().is_empty() { Err("it is empty".into()) } else { Ok(text) });
    token.map(|token| token.trim().into()).map_err(|why| {
        Error::new(format!("cannot read the token file {}: {why}", pem::shown_path(path)))
            .hint("Check the user's tokenFile in the kubeconfig.")
    })
}

#[cfg(test)]
mod tests {
    use super::super::ConnectFlags;
    use super::super::kubeconfig::Kubeconfig;
    use super::*;

    async fn log_in(server: &str, user: &str) -> Result<Credentials> {
        let mut kubeconfig = Kubeconfig::default();
        kubeconfig.add("config".as_ref(), format!("users: [{{name: me, user: {user}}}]").as_bytes())?;
        let flags = ConnectFlags::parse(&format!("--user me --server {server}"));
        let environment = Environment::with(&[]);
        Credentials::log_in(&Selection::new(&flags, &kubeconfig, &environment)?, &None, environment).await
    }

    #[tokio::test]
    async fn nothing_from_the_kubeconfig_is_sent_over_plain_http() {
        let credentials = log_in("http://a.test", "{token: secret}").await.unwrap();
        assert_eq!(credentials.current().await.unwrap().authorization, None);
    }

    #[tokio::test]
    async fn a_token_with_a_line_break_is_refused_unseen() {
        let error = log_in("https://a.test", r#"{token: "hunter2\n"}"#).await.err().unwrap();
        assert!(error.message.contains("line break") && !format!("{error:?}").contains("hunter2"));
    }

    #[tokio::test]
    async fn a_rejection_renews_once_for_all_requests_and_again_only_after_a_success() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, "old\r\n").unwrap();
        let user = format!("{{tokenFile: '{}'}}", file.path().display());
        let credentials = log_in("https://a.test", &user).await.unwrap();
        let old = credentials.current().await.unwrap();
        assert_eq!(old.authorization.as_ref().unwrap(), "Bearer old");

        std::fs::write(&file, "new").unwrap();
        let new = credentials.replace_rejected(&old).await.unwrap().unwrap();
        assert_eq!(new.authorization.as_ref().unwrap(), "Bearer new");
        assert!(Arc::ptr_eq(&new, &credentials.replace_rejected(&old).await.unwrap().unwrap()));
        assert!(credentials.replace_rejected(&new).await.unwrap().is_none());
        new.note_accepted();
        assert!(credentials.replace_rejected(&new).await.unwrap().is_some());
    }

    #[tokio::test]
    async fn an_expired_credential_is_renewed_before_use() {
        let credentials = log_in("https://a.test", "{token: fresh}").await.unwrap();
        let expired = Credential { expires: Some(Timestamp::UNIX_EPOCH), ..Credential::default() };
        *credentials.latest.lock().await = Ok(Arc::new(expired));
        assert_eq!(credentials.current().await.unwrap().authorization.as_ref().unwrap(), "Bearer fresh");
    }
}
