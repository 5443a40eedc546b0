//! A caller of the API, with a short form for each common call.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use parlor_proto::v1::game_service_client::GameServiceClient;
use parlor_proto::v1::match_service_client::MatchServiceClient;
use parlor_proto::v1::player_service_client::PlayerServiceClient;
use parlor_proto::v1::{self, BotLevel, Event, Listing, Match, Move, Session};
use tonic::service::Interceptor;
use tonic::service::interceptor::InterceptedService;
use tonic::transport::Channel;
use tonic::{Request, Response, Status};

use crate::{Feed, Server, eventually, within};

/// What a call gives.
pub type Answer<T> = Result<T, Status>;

/// A connection that sends one caller's token.
pub type Authorized = InterceptedService<Channel, Bearer>;

/// Adds an access token to each call, unless it is empty.
#[derive(Clone)]
pub struct Bearer(String);

impl Interceptor for Bearer {
    fn call(&mut self, mut request: Request<()>) -> Answer<Request<()>> {
        if !self.0.is_empty() {
            let value = format!("Bearer {}", self.0).parse().expect("the token fits a header");
            request.metadata_mut().insert("authorization", value);
        }
        Ok(request)
    }
}

/// A player, or an anonymous caller. Each call goes to the next of its replicas.
#[derive(Clone, Debug)]
pub struct Player {
    /// Its player id; empty for an anonymous caller.
    pub id: String,
    /// Its tokens; empty for an anonymous caller.
    pub session: Session,
    replicas: Vec<Channel>,
    calls: Arc<AtomicUsize>,
}

/// Identities and connections.
impl Player {
    /// The password of every account that [`new_account`](Self::new_account) makes.
    pub const PASSWORD: &str = "a long test password";

    /// A caller without a token.
    pub fn anonymous(replicas: impl IntoIterator<Item = Channel>) -> Self {
        let replicas = replicas.into_iter().collect();
        Self { id: String::new(), session: Session::default(), replicas, calls: Arc::default() }
    }

    /// A new guest on the same connections.
    pub async fn new_guest(&self, name: &str) -> Self {
        let request = v1::CreateGuestRequest { display_name: name.to_owned() };
        let made = answer(self.players().create_guest(request)).await.expect("a guest is created");
        self.signed_in(made.player, made.session)
    }

    /// A new account on the same connections. Called on a guest, it turns that guest into the account.
    pub async fn new_account(&self, username: &str) -> Self {
        let (username, password) = (username.to_owned(), Self::PASSWORD.to_owned());
        let request = v1::CreateAccountRequest { username, password, ..Default::default() };
        let made = answer(self.players().create_account(request)).await.expect("an account is created");
        self.signed_in(made.player, made.session)
    }

    /// The player that an answer names, on the same connections.
    pub fn signed_in(&self, player: Option<v1::Player>, session: Option<Session>) -> Self {
        Self { id: player.expect("a player").id, session: session.expect("a session"), ..self.clone() }
    }

    /// The same caller with another access token.
    pub fn with_token(&self, token: &str) -> Self {
        Self { session: Session { access_token: token.to_owned(), ..self.session.clone() }, ..self.clone() }
    }

    /// The same caller on a new connection, to this replica alone.
    pub fn on(&self, server: &Server) -> Self {
        Self { replicas: vec![server.channel()], ..self.clone() }
    }

    /// The connection to the next replica, for any generated client.
    pub fn connection(&self) -> Authorized {
        let next = self.calls.fetch_add(1, Ordering::Relaxed) % self.replicas.len();
        InterceptedService::new(self.replicas[next].clone(), Bearer(self.session.access_token.clone()))
    }

    /// The bare `MatchService` stub.
    pub fn matches(&self) -> MatchServiceClient<Authorized> {
        MatchServiceClient::new(self.connection())
    }

    /// The bare `PlayerService` stub.
    pub fn players(&self) -> PlayerServiceClient<Authorized> {
        PlayerServiceClient::new(self.connection())
    }

    /// The bare `GameService` stub.
    pub fn games(&self) -> GameServiceClient<Authorized> {
        GameServiceClient::new(self.connection())
    }
}

/// Calls about matches. `id` is the match's.
impl Player {
    /// `CreateMatch`; see [`table`](crate::table).
    pub async fn create(&self, table: v1::CreateMatchRequest) -> Answer<Match> {
        answer(self.matches().create_match(table)).await.map(|answer| filled(answer.r#match))
    }

    /// `JoinMatch`, for the lowest open seat.
    pub async fn join(&self, id: &str) -> Answer<Match> {
        self.join_with(v1::JoinMatchRequest { match_id: id.to_owned(), ..Default::default() }).await
    }

    /// `JoinMatch`, for this seat.
    pub async fn join_seat(&self, id: &str, seat: u32) -> Answer<Match> {
        self.join_with(v1::JoinMatchRequest { match_id: id.to_owned(), seat: Some(seat), ..Default::default() }).await
    }

    /// `JoinMatch`, by an invite code alone.
    pub async fn join_by_code(&self, code: &str) -> Answer<Match> {
        self.join_with(v1::JoinMatchRequest { invite_code: code.to_owned(), ..Default::default() }).await
    }

    /// `JoinMatch`.
    pub async fn join_with(&self, request: v1::JoinMatchRequest) -> Answer<Match> {
        answer(self.matches().join_match(request)).await.map(|answer| filled(answer.r#match))
    }

    /// `GetMatch`.
    pub async fn get(&self, id: &str) -> Answer<Match> {
        let request = v1::GetMatchRequest { match_id: id.to_owned(), ..Default::default() };
        answer(self.matches().get_match(request)).await.map(|answer| filled(answer.r#match))
    }

    /// Reads the match until `wanted` holds of it.
    pub async fn get_when(&self, id: &str, what: &str, wanted: impl Fn(&Match) -> bool) -> Match {
        eventually(what, async || Some(self.get(id).await.expect("the match can be read")).filter(&wanted)).await
    }

    /// `SubmitMove`, for a move chosen from this snapshot.
    pub async fn play(&self, from: &Match, chosen: &Move) -> Answer<Event> {
        self.submit(&from.id, chosen, from.sequence, from.tag).await
    }

    /// `SubmitMove`.
    pub async fn submit(&self, id: &str, chosen: &Move, expected_sequence: u32, expected_tag: u32) -> Answer<Event> {
        let (match_id, r#move) = (id.to_owned(), Some(chosen.clone()));
        let request = v1::SubmitMoveRequest { match_id, r#move, expected_sequence, expected_tag };
        answer(self.matches().submit_move(request)).await.map(|answer| filled(answer.event))
    }

    /// `StartMatch`.
    pub async fn start(&self, id: &str) -> Answer<Match> {
        let request = v1::StartMatchRequest { match_id: id.to_owned() };
        answer(self.matches().start_match(request)).await.map(|answer| filled(answer.r#match))
    }

    /// `AddBot`.
    pub async fn add_bot(&self, id: &str, level: BotLevel, seat: Option<u32>) -> Answer<Match> {
        let request = v1::AddBotRequest { match_id: id.to_owned(), level: level.into(), seat };
        answer(self.matches().add_bot(request)).await.map(|answer| filled(answer.r#match))
    }

    /// `LeaveMatch`.
    pub async fn leave(&self, id: &str) -> Answer<Match> {
        let request = v1::LeaveMatchRequest { match_id: id.to_owned() };
        answer(self.matches().leave_match(request)).await.map(|answer| filled(answer.r#match))
    }

    /// `ResignMatch`.
    pub async fn resign(&self, id: &str) -> Answer<Match> {
        let request = v1::ResignMatchRequest { match_id: id.to_owned() };
        answer(self.matches().resign_match(request)).await.map(|answer| filled(answer.r#match))
    }

    /// `OfferDraw`.
    pub async fn offer_draw(&self, id: &str, expected_sequence: u32) -> Answer<Match> {
        let request = v1::OfferDrawRequest { match_id: id.to_owned(), expected_sequence };
        answer(self.matches().offer_draw(request)).await.map(|answer| filled(answer.r#match))
    }

    /// `DeclineDraw`.
    pub async fn decline_draw(&self, id: &str, expected_sequence: u32) -> Answer<Match> {
        let request = v1::DeclineDrawRequest { match_id: id.to_owned(), expected_sequence };
        answer(self.matches().decline_draw(request)).await.map(|answer| filled(answer.r#match))
    }

    /// `SendChat`.
    pub async fn send_chat(&self, id: &str, text: &str, request_id: &str) -> Answer<v1::ChatMessage> {
        let request = v1::SendChatRequest { match_id: id.into(), text: text.into(), request_id: request_id.into() };
        answer(self.matches().send_chat(request)).await.map(|answer| filled(answer.message))
    }

    /// `ListChat`, for every page.
    pub async fn chat(&self, id: &str) -> Answer<Vec<v1::ChatMessage>> {
        let mut messages = Vec::<v1::ChatMessage>::new();
        loop {
            let request =
                v1::ListChatRequest { match_id: id.into(), after_number: messages.last().map_or(0, |it| it.number) };
            let page = answer(self.matches().list_chat(request)).await?;
            messages.extend(page.messages);
            if !page.has_more {
                return Ok(messages);
            }
        }
    }

    /// `ExportMatch`.
    pub async fn export(&self, id: &str) -> Answer<v1::ExportMatchResponse> {
        let request = v1::ExportMatchRequest { match_id: id.to_owned(), ..Default::default() };
        answer(self.matches().export_match(request)).await
    }

    /// `ListMatches`, for one page.
    pub async fn page(&self, request: v1::ListMatchesRequest) -> Answer<v1::ListMatchesResponse> {
        answer(self.matches().list_matches(request)).await
    }

    /// `ListMatches`, for every page of every game.
    pub async fn list(&self, listing: Listing) -> Answer<Vec<Match>> {
        let mut request = v1::ListMatchesRequest { listing: listing.into(), ..Default::default() };
        let mut matches = Vec::new();
        loop {
            let page = self.page(request.clone()).await?;
            matches.extend(page.matches);
            if page.next_page_token.is_empty() {
                return Ok(matches);
            }
            request.page_token = page.next_page_token;
        }
    }

    /// `StreamEvents`, from a snapshot.
    pub async fn stream(&self, id: &str) -> Answer<Feed> {
        self.stream_with(v1::StreamEventsRequest { match_id: id.to_owned(), ..Default::default() }).await
    }

    /// `StreamEvents`, after this event. A tag of 0 is not checked.
    pub async fn stream_after(&self, id: &str, sequence: u32, after_tag: u32) -> Answer<Feed> {
        let (match_id, after_sequence) = (id.to_owned(), Some(sequence));
        self.stream_with(v1::StreamEventsRequest { match_id, after_sequence, after_tag, ..Default::default() }).await
    }

    /// `StreamEvents`.
    pub async fn stream_with(&self, request: v1::StreamEventsRequest) -> Answer<Feed> {
        answer(self.matches().stream_events(request)).await.map(Feed::new)
    }

    /// Every event so far, as this caller sees it.
    pub async fn history(&self, id: &str) -> Vec<Event> {
        let last = self.get(id).await.expect("the match can be read").sequence;
        let mut feed = self.stream_after(id, 0, 0).await.expect("the match can be replayed");
        feed.until(|event| event.sequence == last).await
    }
}

pub(crate) async fn answer<T>(call: impl Future<Output = Answer<Response<T>>>) -> Answer<T> {
    within("an answer", call).await.map(Response::into_inner)
}

pub(crate) fn filled<T>(field: Option<T>) -> T {
    field.expect("the answer has its field set")
}
