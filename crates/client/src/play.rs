//! Opens a match's stream: by `Play`, which also takes moves, or else by `StreamEvents`.

use std::time::Duration;

use parking_lot::Mutex;
use parlor_proto::v1::match_service_client::MatchServiceClient;
use parlor_proto::v1::play_request::Item;
use parlor_proto::v1::{PlayMove, PlayRequest, PlayResponse, StreamEventsRequest};
use tokio::sync::mpsc;
use tokio::time::timeout;
use tokio_stream::StreamExt;
use tokio_stream::wrappers::ReceiverStream;
use tonic::codegen::http::uri::PathAndQuery;
use tonic::transport::Channel;
use tonic::{Code, Request, Response, Status, Streaming};
use tonic_prost::ProstCodec;

use crate::servers::Servers;

/// Version 0.1.0, and a proxy that buffers requests, wait for the end of a request that they will then refuse or pass on.
const PATIENCE: Duration = Duration::from_secs(2);

type Opened = Result<Response<Streaming<PlayResponse>>, Status>;

/// The way up a `Play` stream.
pub(crate) struct Uplink {
    moves: mpsc::Sender<PlayRequest>,
    /// The header that opened the stream, under which the server makes its moves.
    authorization: Vec<u8>,
    /// A move has been sent, and its answer has not been read.
    pub is_busy: bool,
}

impl Uplink {
    pub fn has_token(&self, token: &str) -> bool {
        self.authorization.strip_prefix(b"Bearer ") == Some(token.trim().as_bytes())
    }

    /// False if the stream is gone.
    pub fn send(&mut self, chosen: PlayMove) -> bool {
        self.is_busy = true;
        self.moves.try_send(PlayRequest { item: Some(Item::Move(chosen)) }).is_ok()
    }
}

/// Opens the stream by `Play` if there is an `uplink` to fill, a token, and a server that has the call.
pub(crate) async fn open(
    servers: &Servers,
    channel: Channel,
    request: Request<StreamEventsRequest>,
    uplink: Option<&Mutex<Option<Uplink>>>,
) -> Opened {
    let authorization = request.metadata().get("authorization").map(|header| header.as_bytes().to_vec());
    let Some((uplink, authorization)) = uplink.zip(authorization).filter(|_| servers.may_have_play()) else {
        return one_way(channel, request).await;
    };
    let (moves, later) = mpsc::channel(1);
    let first = PlayRequest { item: Some(Item::Follow(request.get_ref().clone())) };
    let mut two_way = Request::new(tokio_stream::once(first).chain(ReceiverStream::new(later)));
    *two_way.metadata_mut() = request.metadata().clone();
    match timeout(PATIENCE, MatchServiceClient::new(channel.clone()).play(two_way)).await {
        Ok(Ok(opened)) => {
            *uplink.lock() = Some(Uplink { moves, authorization, is_busy: false });
            Ok(opened)
        }
        Ok(Err(status)) if status.code() != Code::Unimplemented => Err(status),
        _ => {
            drop(moves);
            one_way(channel, request).await.inspect(|_| servers.note_no_play())
        }
    }
}

/// A `StreamEventsResponse` is also a `PlayResponse`.
async fn one_way(channel: Channel, request: Request<StreamEventsRequest>) -> Opened {
    let mut grpc = tonic::client::Grpc::new(channel);
    grpc.ready().await.map_err(|error| Status::from_error(error.into()))?;
    let path = PathAndQuery::from_static("/parlor.v1.MatchService/StreamEvents");
    grpc.server_streaming(request, path, ProstCodec::default()).await
}
