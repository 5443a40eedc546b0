//! One guest of the load, with its connection, its calls and its stream.

use std::cell::{Cell, RefCell};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use parlor_client::Address;
use parlor_proto::REASON_TRAILER;
use parlor_proto::v1::match_service_client::MatchServiceClient;
use parlor_proto::v1::player_service_client::PlayerServiceClient;
use parlor_proto::v1::{self, ErrorReason};
use tokio::sync::mpsc;
use tokio::time::timeout;
use tokio_stream::StreamExt;
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::client::Grpc;
use tonic::codegen::http::uri::PathAndQuery;
use tonic::metadata::AsciiMetadataValue;
use tonic::transport::{Channel, Endpoint};
use tonic::{Request, Response, Status};
use tonic_prost::ProstCodec;

use super::feed::Feed;
use super::{Run, wire};
use crate::remote::Remote;

/// The longest wait for an answer or an event.
pub const PATIENCE: Duration = Duration::from_secs(30);

/// How often a game may fail to start, by the luck of its draws, before the run does.
const START_TRIES: u32 = 10;

/// Deals out connections: a new one for each player, or the shared ones in turn.
pub struct Lines(Vec<Server>);

struct Server {
    address: Address,
    endpoint: Endpoint,
    shared: Vec<Channel>,
    dealt: Cell<usize>,
}

impl Lines {
    pub fn new(remote: &Remote, shared: Option<u32>) -> Result<Self> {
        let server = |address: Address| {
            let endpoint = address.endpoint(remote.ca_file.as_deref())?;
            let shared = (0..shared.unwrap_or(0)).map(|_| endpoint.connect_lazy()).collect();
            Ok(Server { address, endpoint, shared, dealt: Cell::new(0) })
        };
        remote.addresses()?.into_iter().map(server).collect::<Result<_>>().map(Self)
    }

    pub fn servers(&self) -> usize {
        self.0.len()
    }

    /// Neighbouring places are on different servers, if there are several.
    pub fn address(&self, place: u32) -> &Address {
        &self.0[place as usize % self.servers()].address
    }

    fn channel(&self, place: u32) -> Channel {
        let server = &self.0[place as usize % self.servers()];
        let turn = server.dealt.replace(server.dealt.get() + 1).checked_rem(server.shared.len());
        turn.map_or_else(|| server.endpoint.connect_lazy(), |turn| server.shared[turn].clone())
    }
}

pub struct Player {
    channel: Channel,
    authorization: RefCell<AsciiMetadataValue>,
    refresh_token: String,
}

impl Player {
    pub async fn new(run: &Run, place: u32) -> Result<Self> {
        let channel = run.lines.channel(place);
        let mut players = PlayerServiceClient::new(channel.clone());
        let created = players.create_guest(v1::CreateGuestRequest { display_name: "Bench".into() });
        let created = in_time(async { created.await.map_err(explain) }).await;
        let created = created.with_context(|| format!("cannot create a guest on {}", run.lines.address(place)))?;
        let session = created.into_inner().session.unwrap_or_default();
        Ok(Self { channel, authorization: bearer(&session)?.into(), refresh_token: session.refresh_token })
    }

    /// A player for each seat of table `number`.
    pub async fn for_table(run: &Run, number: u32) -> Result<Vec<Self>> {
        futures_util::future::try_join_all((0..run.table.seat_count).map(|seat| Self::new(run, number + seat))).await
    }

    /// Seats `players` at a new table, in order, and returns its id.
    pub async fn start_match(run: &Run, players: &[Self], settings: v1::TableSettings) -> Result<String> {
        let (host, others) = players.split_first().context("a table needs a host")?;
        let entropy = || rand::random::<[u8; 16]>().to_vec();
        let create = async || {
            let create = v1::CreateMatchRequest {
                settings: Some(settings),
                request_id: format!("{:032x}", rand::random::<u128>()),
                entropy: entropy(),
                ..run.table.clone()
            };
            host.call(create, async |line, request| MatchServiceClient::new(line).create_match(request).await).await
        };
        let match_id = past_faults(run, create).await.context("CreateMatch failed")?.r#match.unwrap_or_default().id;
        for player in others {
            let join = async || {
                let join =
                    v1::JoinMatchRequest { match_id: match_id.clone(), entropy: entropy(), ..Default::default() };
                player.call(join, async |line, request| MatchServiceClient::new(line).join_match(request).await).await
            };
            past_faults(run, join).await.context("JoinMatch failed")?;
        }
        Ok(match_id)
    }

    pub async fn leave(&self, match_id: &str) -> Result<()> {
        let leave = v1::LeaveMatchRequest { match_id: match_id.into() };
        let left = self.call(leave, async |line, request| MatchServiceClient::new(line).leave_match(request).await);
        in_time(left).await.map(drop).context("LeaveMatch failed")
    }

    pub async fn submit(&self, request: wire::SubmitMoveRequest) -> Result<wire::Receipt> {
        let answer: Result<wire::SubmitMoveResponse> = self
            .call(request, async |line, request| {
                let path = PathAndQuery::from_static(wire::SUBMIT_MOVE);
                ready(line).await?.unary(request, path, ProstCodec::default()).await
            })
            .await;
        answer.context("SubmitMove failed")?.event.context("SubmitMove answered without an event")
    }

    /// Opens a match's stream, and reads its snapshot. With `two_way`, the stream also takes moves.
    pub async fn follow(&self, match_id: &str, two_way: bool) -> Result<Feed> {
        let request = v1::StreamEventsRequest { match_id: match_id.into(), ..Default::default() };
        let uplink = Cell::new(None);
        let opened = self.call(request, async |line, request| {
            let mut grpc = ready(line).await?;
            if !two_way {
                let path = PathAndQuery::from_static(wire::STREAM_EVENTS);
                return grpc.server_streaming(request, path, ProstCodec::default()).await;
            }
            let (moves, later) = mpsc::unbounded_channel();
            uplink.set(Some(moves));
            let request = request.map(|follow| {
                let first = wire::PlayRequest { follow: Some(follow), chosen: None };
                tokio_stream::once(first).chain(UnboundedReceiverStream::new(later))
            });
            grpc.streaming(request, PathAndQuery::from_static(wire::PLAY), ProstCodec::default()).await
        });
        let feed = in_time(async { Feed::begin(opened.await?, uplink.take()).await }).await;
        feed.context(if two_way {
            "Play failed (for a server of version 0.1.0, give --unary)"
        } else {
            "StreamEvents failed"
        })
    }

    async fn call<Q: Clone, A>(
        &self,
        message: Q,
        rpc: impl AsyncFn(Channel, Request<Q>) -> Result<Response<A>, Status>,
    ) -> Result<A> {
        let send = |message| {
            let mut request = Request::new(message);
            request.metadata_mut().insert("authorization", self.authorization.borrow().clone());
            rpc(self.channel.clone(), request)
        };
        let answer = match send(message.clone()).await {
            Err(status) if reason(&status) == Some(ErrorReason::TokenExpired) => {
                Box::pin(self.refresh()).await?;
                Box::pin(send(message)).await
            }
            answer => answer,
        };
        answer.map(Response::into_inner).map_err(explain)
    }

    async fn refresh(&self) -> Result<()> {
        let request = v1::RefreshSessionRequest { refresh_token: self.refresh_token.clone() };
        let renewed = PlayerServiceClient::new(self.channel.clone()).refresh_session(request).await.map_err(explain)?;
        self.authorization.replace(bearer(&renewed.into_inner().session.unwrap_or_default())?);
        Ok(())
    }
}

pub async fn in_time<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    timeout(PATIENCE, work).await.map_err(|_| anyhow!("nothing came for {PATIENCE:?}; see the server's log"))?
}

/// Makes a call that may start the game, with other entropy each time that the game fails.
async fn past_faults<T>(run: &Run, call: impl AsyncFn() -> Result<T>) -> Result<T> {
    for _ in 1..START_TRIES {
        match in_time(call()).await {
            Err(error) if refused_as(&error) == Some(ErrorReason::GameFault) => run.tally.count_fault(),
            answer => return answer,
        }
    }
    in_time(call()).await
}

async fn ready(channel: Channel) -> Result<Grpc<Channel>, Status> {
    let mut grpc = Grpc::new(channel);
    grpc.ready().await.map_err(|error| Status::from_error(error.into()))?;
    Ok(grpc)
}

fn bearer(session: &v1::Session) -> Result<AsciiMetadataValue> {
    format!("Bearer {}", session.access_token).parse().context("the server gave a malformed token")
}

fn reason(status: &Status) -> Option<ErrorReason> {
    ErrorReason::from_wire_name(status.metadata().get(REASON_TRAILER)?.to_str().ok()?)
}

#[derive(Debug, thiserror::Error)]
#[error("{}: {message}", reason.wire_name())]
struct Refusal {
    reason: ErrorReason,
    message: String,
}

/// Why the server refused a call, if it did.
pub fn refused_as(error: &anyhow::Error) -> Option<ErrorReason> {
    error.downcast_ref().map(|refusal: &Refusal| refusal.reason)
}

pub fn explain(status: Status) -> anyhow::Error {
    refusal(reason(&status), status.message())
}

pub fn refusal(reason: Option<ErrorReason>, message: &str) -> anyhow::Error {
    match reason {
        Some(ErrorReason::RateLimited) => anyhow!("RATE_LIMITED; start the server with --rate-limits off"),
        Some(reason) => Refusal { reason, message: message.into() }.into(),
        None => anyhow!("{message}; check that a Parlor server is running there"),
    }
}
