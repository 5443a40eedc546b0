//! One replica, from binding its ports to the end of its drain.

use std::fmt;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::{join_all, select_all};
use parlor_games::Catalog;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, timeout_at};
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

use crate::app::{self, Features, Work};
use crate::archive::Archive;
use crate::base::error::{Cause, Error};
use crate::edge::net::{self, Listener, MetricsPort, Port, Tls};
use crate::edge::{Edge, Health, Services};
use crate::games::Watcher;
use crate::settings::Settings;

/// How long timed work gets to stop. What it leaves undone comes due again, on any replica.
const WORK_TIMEOUT: Duration = Duration::from_secs(3);

/// How a server is to stop. Either way it finishes its calls, and ends its streams so that they resume elsewhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stop {
    /// After serving on, unready, for `--drain-pause`, so that a balancer can turn away.
    AfterPause,
    /// With no pause.
    AtOnce,
}

/// A Parlor server that has its ports and its store, and is ready to run.
///
/// ```no_run
/// use parlor_server::{Server, Settings, Stop};
///
/// # async fn serve() -> Result<(), Box<dyn std::error::Error>> {
/// let server = Server::bind(Settings::embedded("./parlor-data", "127.0.0.1:0".parse()?)).await?;
/// println!("{}", server.url());
/// let ctrl_c = async {
///     tokio::signal::ctrl_c().await.ok();
///     Stop::AtOnce
/// };
/// server.run(ctrl_c).await?;
/// # Ok(())
/// # }
/// ```
pub struct Server {
    services: Arc<Services>,
    work: Work,
    watcher: Watcher,
    health: Health,
    main: Port,
    admin: Option<Port>,
    tls: Option<Arc<Tls>>,
    metrics: Option<MetricsPort>,
    drain_pause: Duration,
    serves_page: bool,
}

impl Server {
    /// Takes the ports and opens the store. Clients that connect from now on wait for [`Self::run`].
    pub async fn bind(settings: Settings) -> Result<Self, Error> {
        Self::bind_with(settings, Catalog::default()).await
    }

    /// Like [`Self::bind`], for a server that offers these games, and those of `--games-dir`.
    pub async fn bind_with(settings: Settings, catalog: Catalog) -> Result<Self, Error> {
        let Settings {
            network,
            storage,
            archive,
            games,
            players,
            matches,
            lobby,
            chat,
            admin,
            webhooks,
            limits,
            observability,
        } = settings;
        net::choose_cryptography();
        // What is cheap to check comes first, so that a mistake leaves no new data directory behind.
        let (admin, webhooks) = (admin.check().map_err(Cause::Settings)?, webhooks.check().map_err(Cause::Settings)?);
        players.require_a_way_in(admin.is_some()).map_err(|error| Cause::Settings(error.to_string()))?;
        let tls = match network.tls_cert_file.clone().zip(network.tls_key_file.clone()) {
            Some((cert_file, key_file)) => Some(Tls::open(cert_file, key_file).await?),
            None => None,
        };
        let watcher = Watcher::open(catalog, &games).await?;
        let listener = Listener::bind(network.listen, "--listen")?;
        let admin = admin.map(|(address, keys)| Listener::bind(address, "--admin-listen").map(|bound| (bound, keys)));
        let admin = admin.transpose()?;
        let metrics = observability.metrics_listen.map(MetricsPort::bind).transpose()?;
        let archive = Archive::open(archive).await.map_err(Cause::Settings)?;
        let store = parlor_store::open(storage.into_config()?).await.map_err(Cause::Store)?;
        let features = Features { players, matches, lobby, chat, webhooks };
        let (services, work) = app::assemble(store.clone(), archive, watcher.games(store), features).await?;

        let (services, health) = (Arc::new(services), Health::new());
        let (main_limit, admin_limit) = net::connection_limits(limits.max_connections, admin.is_some());
        let port = |listener, edge, limit, max_age| Port::new(listener, edge, tls.as_ref(), limit, max_age);
        let edge = Edge::for_players(services.clone(), &health, &network, limits.clone());
        let main = port(listener, edge, main_limit, network.max_connection_age);
        // Its connections have no greatest age, as a backup cannot resume on another.
        let admin = admin.map(|(listener, keys)| {
            port(
                listener,
                Edge::for_admin(services.clone(), &health, &network, limits, keys),
                admin_limit,
                Duration::ZERO,
            )
        });
        let (drain_pause, serves_page) = (network.drain_pause, network.web.is_on());
        Ok(Self { services, work, watcher, health, main, admin, tls, metrics, drain_pause, serves_page })
    }

    /// Where it listens, with the real port if 0 was asked for.
    pub fn local_addr(&self) -> SocketAddr {
        self.main.address()
    }

    /// [`Self::local_addr`] as an `http://` or `https://` URL.
    pub fn url(&self) -> String {
        self.url_of(&self.main)
    }

    /// Where it serves the admin API and the console, if it does.
    pub fn admin_url(&self) -> Option<String> {
        self.admin.as_ref().map(|port| self.url_of(port))
    }

    fn url_of(&self, port: &Port) -> String {
        format!("{}://{}", if self.tls.is_some() { "https" } else { "http" }, port.address())
    }

    /// Whether [`Self::url`] is also the web client's address.
    pub fn serves_page(&self) -> bool {
        self.serves_page
    }

    /// Where it serves metrics, if it does.
    pub fn metrics_addr(&self) -> Option<SocketAddr> {
        self.metrics.as_ref().map(MetricsPort::address)
    }

    /// Serves until `shutdown` completes, then drains, which takes the pause and at most 12 s more. Dropping this
    /// future stops the server at once, and loses nothing that was acknowledged.
    pub async fn run(self, shutdown: impl Future<Output = Stop>) -> Result<(), Error> {
        let Self { services, work, watcher, health, main, admin, tls, metrics, drain_pause, .. } = self;
        let mut ports: Vec<_> = [main].into_iter().chain(admin).collect();
        let (store, webhooks) = (services.store.clone(), work.webhooks.clone());
        let mut background = JoinSet::<()>::new();
        background.spawn(watcher.follow(services.games.clone()));
        if let Some(tls) = tls {
            background.spawn(async move { tls.follow().await });
        }
        if let Some(metrics) = metrics {
            let (health, overview) = (health.clone(), services.admin.overview.clone());
            background.spawn(async move { metrics.serve(health, overview).await });
        }
        let stop_work = CancellationToken::new();
        let _stop_work_if_dropped = stop_work.drop_guard_ref();
        let mut work = AbortOnDropHandle::new(tokio::spawn(stop_work.clone().run_until_cancelled_owned(work.run())));

        let stop = {
            let mut accepting = select_all(ports.iter_mut().map(|port| Box::pin(port.serve())));
            let stop = tokio::select! {
                stop = shutdown => Ok(stop),
                _ = &mut work => Err(Cause::WorkStopped),
                error = store.failed() => Err(Cause::Store(error)),
                (never, ..) = &mut accepting => never,
                never = health.follow(&*store) => never,
            };
            health.set_ready(false);
            if let Ok(Stop::AfterPause) = stop {
                tracing::info!("draining: unready, and serving for {drain_pause:?} more");
                tokio::select! {
                    () = sleep(drain_pause) => {}
                    (never, ..) = accepting => never,
                }
            }
            stop
        };

        stop_work.cancel();
        let work_deadline = Instant::now() + WORK_TIMEOUT;
        join_all(ports.into_iter().map(Port::drain)).await;
        stop?;
        timeout_at(work_deadline, async { tokio::join!(work, webhooks.finish()) }).await.ok();
        tracing::info!("stopped");
        Ok(())
    }
}

impl fmt::Debug for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Server").field("url", &self.url()).finish_non_exhaustive()
    }
}
