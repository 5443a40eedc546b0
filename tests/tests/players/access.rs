//! Every method, as each kind of caller, against each kind of table.

use std::collections::BTreeSet;

use parlor_proto::v1::{BotLevel, ErrorReason};

use crate::prelude::*;

on_both_stores!(every_method_answers_each_caller_at_each_table_as_its_row_says);

/// What a method does for whom.
enum Rule {
    /// Names no match, and gives everyone this answer.
    Anyone(ErrorReason),
    /// Names no match, and gives everyone with a token this answer.
    Token(ErrorReason),
    /// Answers all whom the table admits, by stage.
    Reads([ErrorReason; 3]),
    /// Shows the match to nobody whom it does not admit; once it is over, only to its players; and if it is closed,
    /// not to those who have left it.
    Lists,
    /// Needs a token and admission. Then by stage, the answer to an outsider, a former holder, a player and the host.
    Acts([[ErrorReason; 4]; 3]),
}

const OK: ErrorReason = Unspecified;
const STAGES: [MatchState; 3] = [MatchState::Waiting, MatchState::Running, MatchState::Finished];

#[rustfmt::skip]
const ROWS: &[(&str, Rule)] = &[
    ("ListGames",      Rule::Anyone(OK)),
    ("CreateGuest",    Rule::Anyone(OK)),
    ("CreateAccount",  Rule::Anyone(InvalidPassword)),
    ("SignIn",         Rule::Anyone(WrongCredentials)),
    ("RefreshSession", Rule::Anyone(OK)),
    ("SignOut",        Rule::Anyone(OK)),
    ("GetPlayer",      Rule::Token(OK)),
    ("AddFriend",      Rule::Token(OK)),
    ("RemoveFriend",   Rule::Token(OK)),
    ("ListFriends",    Rule::Token(OK)),
    ("ListLeaders",    Rule::Token(OK)),
    ("StreamNotices",  Rule::Token(OK)),
    ("UpdateProfile",  Rule::Token(OK)),
    ("ChangePassword", Rule::Token(AccountRequired)),
    ("BlockPlayer",    Rule::Token(OK)),
    ("ListBlocked",    Rule::Token(OK)),
    ("UnblockPlayer",  Rule::Token(OK)),
    ("ReportPlayer",   Rule::Token(OK)),
    ("DeclineInvitation", Rule::Token(OK)),
    ("CreateMatch",    Rule::Token(OK)),
    ("QuickMatch",     Rule::Token(OK)),
    ("GetMatch",       Rule::Reads([OK, OK, OK])),
    ("StreamEvents",   Rule::Reads([OK, OK, OK])),
    ("Play",           Rule::Reads([OK, OK, OK])),
    ("ExportMatch",    Rule::Reads([MatchNotOver, MatchNotOver, OK])),
    ("ListMatches",    Rule::Lists),
    //                              outsider   former     player           host
    ("JoinMatch",      Rule::Acts([[OK,        OK,        OK,              OK],
                                   [MatchFull, MatchFull, OK,              OK],
                                   [MatchOver, MatchOver, OK,              OK]])),
    ("SubmitMove",     Rule::Acts([[NotSeated, NotSeated, MatchNotRunning, MatchNotRunning],
                                   [NotSeated, NotSeated, NotYourTurn,     OK],
                                   [NotSeated, NotSeated, MatchNotRunning, MatchNotRunning]])),
    ("StartMatch",     Rule::Acts([[NotSeated, NotSeated, NotHost,         OK],
                                   [NotSeated, NotSeated, NotHost,         OK],
                                   [NotSeated, NotSeated, NotHost,         OK]])),
    ("AddBot",         Rule::Acts([[NotSeated, NotSeated, NotHost,         OK],
                                   [NotSeated, NotSeated, NotHost,         MatchFull],
                                   [NotSeated, NotSeated, NotHost,         MatchOver]])),
    ("InvitePlayer",   Rule::Acts([[NotSeated, NotSeated, NotHost,         OK],
                                   [NotSeated, NotSeated, NotHost,         OK],
                                   [NotSeated, NotSeated, NotHost,         MatchOver]])),
    ("LeaveMatch",     Rule::Acts([[NotSeated, OK,        OK,              OK],
                                   [NotSeated, OK,        OK,              OK],
                                   [NotSeated, OK,        OK,              OK]])),
    ("ResignMatch",    Rule::Acts([[NotSeated, NotSeated, MatchNotRunning, MatchNotRunning],
                                   [NotSeated, NotSeated, OK,              OK],
                                   [NotSeated, NotSeated, OK,              MatchNotRunning]])),
    ("Rematch",        Rule::Acts([[NotSeated, NotSeated, MatchNotOver,    MatchNotOver],
                                   [NotSeated, NotSeated, MatchNotOver,    MatchNotOver],
                                   [NotSeated, NotSeated, OK,              OK]])),
    ("OfferDraw",      Rule::Acts([[NotSeated, NotSeated, MatchNotRunning, MatchNotRunning],
                                   [NotSeated, NotSeated, OK,              OK],
                                   [NotSeated, NotSeated, MatchNotRunning, MatchNotRunning]])),
    ("DeclineDraw",    Rule::Acts([[NotSeated, NotSeated, MatchNotRunning, MatchNotRunning],
                                   [NotSeated, NotSeated, OK,              OK],
                                   [NotSeated, NotSeated, MatchNotRunning, MatchNotRunning]])),
    ("RemovePlayer",   Rule::Acts([[NotSeated, NotSeated, NotHost,         OK],
                                   [NotSeated, NotSeated, NotHost,         MatchStarted],
                                   [NotSeated, NotSeated, NotHost,         MatchOver]])),
    ("WithdrawInvitation",
                       Rule::Acts([[NotSeated, NotSeated, NotHost,         OK]; 3])),
    ("SendChat",       Rule::Acts([[NotSeated, NotSeated, OK,              OK]; 3])),
    ("ListChat",       Rule::Acts([[NotSeated, NotSeated, OK,              OK]; 3])),
    // Last, as it ends each caller.
    ("DeleteAccount",  Rule::Token(OK)),
];

#[test]
fn every_method_has_a_row() {
    let methods = player_methods();
    let methods: BTreeSet<_> = methods.iter().map(|method| method.name()).collect();
    assert_eq!(ROWS.iter().map(|row| row.0).collect::<BTreeSet<_>>(), methods);
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Who {
    NoToken,
    Stranger,
    Invited,
    Friend,
    Former,
    Seated,
    Host,
}

impl Who {
    const ALL: [Self; 7] =
        [Self::NoToken, Self::Stranger, Self::Invited, Self::Friend, Self::Former, Self::Seated, Self::Host];

    fn is_admitted(self, access: Access) -> bool {
        match self {
            Self::NoToken | Self::Stranger => access == Access::Everyone,
            Self::Friend => access != Access::Invited,
            _ => true,
        }
    }
}

impl Rule {
    fn expects(&self, who: Who, access: Access, stage: usize) -> ErrorReason {
        let admitted = who.is_admitted(access);
        match self {
            Self::Anyone(answer) => *answer,
            Self::Lists if who == Who::Former && access != Access::Everyone => MatchNotFound,
            Self::Lists if admitted && (STAGES[stage] != MatchState::Finished || who as u8 >= Who::Seated as u8) => OK,
            Self::Lists => MatchNotFound,
            Self::Reads(answers) if admitted => answers[stage],
            _ if who == Who::NoToken => TokenMissing,
            Self::Token(answer) => *answer,
            Self::Acts(answers) if admitted => answers[stage][(who as usize).saturating_sub(Who::Friend as usize)],
            _ => NotAdmitted,
        }
    }
}

/// One player of each kind, and a bystander for calls that name another player.
struct Cast {
    callers: Vec<Player>,
    bystander: Player,
}

impl Cast {
    async fn new(service: &Service) -> Self {
        let callers = [vec![service.anonymous()], service.crowd(Who::ALL.len() - 1).await].concat();
        let cast = Self { callers, bystander: service.guest("Bystander").await };
        cast.get(Who::Host).befriend(cast.get(Who::Friend)).await;
        cast
    }

    fn get(&self, who: Who) -> &Player {
        &self.callers[who as usize]
    }

    /// As the host sees it. Whoever sits in seat 0 of this game moves first.
    async fn table(&self, access: Access, stage: MatchState) -> Match {
        let [host, seated, former] = [Who::Host, Who::Seated, Who::Former].map(|who| self.get(who));
        let table = v1::CreateMatchRequest { game_id: "battle_sheep".to_owned(), ..closed(access, 4) };
        let id = seat(table, &[host, seated, former]).await;
        former.leave(&id).await.unwrap();
        host.invite(&id, &self.get(Who::Invited).id).await.unwrap();
        if stage != MatchState::Waiting {
            host.start(&id).await.unwrap();
        }
        if stage == MatchState::Finished {
            seated.resign(&id).await.unwrap();
        }
        host.get(&id).await.unwrap()
    }

    /// The reason for which the call was refused, and any match that it showed.
    async fn call(&self, method: &str, who: Who, table: &Match) -> (ErrorReason, Option<Match>) {
        let (caller, id, other) = (self.get(who), table.id.as_str(), self.bystander.id.as_str());
        let shown = match method {
            "GetMatch" => caller.get(id).await.map(Some),
            "StreamEvents" => async { Ok(Some(caller.stream(id).await?.snapshot().await)) }.await,
            "Play" => async { Ok(Some(caller.two_way(id).await?.snapshot().await)) }.await,
            "ExportMatch" => caller.export(id).await.map(|export| export.r#match),
            "ListMatches" => return listed(caller, table).await,
            "JoinMatch" => caller.join(id).await.map(Some),
            "SubmitMove" => {
                caller.play(table, &legal_moves(table).first().cloned().unwrap_or_default()).await.map(|_| None)
            }
            "StartMatch" => caller.start(id).await.map(Some),
            "AddBot" => caller.add_bot(id, BotLevel::Easy, None).await.map(Some),
            "InvitePlayer" => caller.invite(id, other).await.map(Some),
            "LeaveMatch" => caller.leave(id).await.map(Some),
            "ResignMatch" => caller.resign(id).await.map(Some),
            "Rematch" => caller.rematch(id).await.map(Some),
            "OfferDraw" => caller.offer_draw(id, 0).await.map(Some),
            "DeclineDraw" => caller.decline_draw(id, 0).await.map(Some),
            "RemovePlayer" => caller.unseat(id, &self.get(Who::Seated).id).await.map(Some),
            "WithdrawInvitation" => caller.withdraw(id, other).await.map(Some),
            "SendChat" => caller.send_chat(id, "hello", "").await.map(|_| None),
            "ListChat" => caller.chat(id).await.map(|_| None),
            "DeclineInvitation" => caller
                .decline(&self.bystander.create(closed(Access::Invited, 2)).await.unwrap().id)
                .await
                .map(|()| None),
            _ => self.call_without_match(method, caller).await.map(|()| None),
        };
        shown.map_or_else(|status| (reason_of(&status).expect("a reason"), None), |shown| (OK, shown))
    }

    async fn call_without_match(&self, method: &str, caller: &Player) -> Answer<()> {
        let (other, mut players) = (self.bystander.id.as_str(), caller.players());
        let with_session_of = |player: &Player| player.with_token(&caller.session.access_token);
        match method {
            "ListGames" => answer(caller.games().list_games(v1::ListGamesRequest {})).await.map(drop),
            "CreateGuest" => answer(players.create_guest(v1::CreateGuestRequest::default())).await.map(drop),
            "CreateAccount" => caller.sign_up("ann", "short", "").await.map(drop),
            "SignIn" => caller.sign_in("ann", Player::PASSWORD).await.map(drop),
            "RefreshSession" => with_session_of(&self.bystander).refresh().await.map(drop),
            "SignOut" => with_session_of(&self.bystander.new_guest("").await).sign_out().await,
            "GetPlayer" => caller.look_up(Some(v1::get_player_request::Who::PlayerId(other.into()))).await.map(drop),
            "AddFriend" => caller.add(other).await.map(drop),
            "RemoveFriend" => caller.remove(other).await,
            "ListFriends" => caller.friends_page(0, "").await.map(drop),
            "ListLeaders" => caller.leaders(GAME, 0, "").await.map(drop),
            "StreamNotices" => answer(players.stream_notices(v1::StreamNoticesRequest {})).await.map(drop),
            "CreateMatch" => caller.create(table(GAME, 2)).await.map(drop),
            "QuickMatch" => {
                caller.quick(v1::QuickMatchRequest { game_id: GAME.into(), ..Default::default() }).await.map(drop)
            }
            "UpdateProfile" => caller.update(Some("Renamed"), &[]).await.map(drop),
            "ChangePassword" => caller.change_password("", "").await.map(drop),
            "BlockPlayer" => caller.block(other).await,
            "ListBlocked" => caller.blocked_page("").await.map(drop),
            "UnblockPlayer" => caller.unblock(other).await,
            "ReportPlayer" => caller.report(other, "", "rude").await,
            "DeleteAccount" => caller.delete("").await,
            _ => panic!("there is no call for the row of {method}"),
        }
    }
}

/// The match, from any listing that shows it to the caller.
async fn listed(caller: &Player, table: &Match) -> (ErrorReason, Option<Match>) {
    let listings = [Listing::Joinable, Listing::Watchable, Listing::Mine, Listing::Invited];
    let all = join_all(listings.map(|listing| caller.list(listing))).await;
    let found = all.into_iter().flatten().flatten().find(|listed| listed.id == table.id);
    (if found.is_some() { OK } else { MatchNotFound }, found)
}

async fn every_method_answers_each_caller_at_each_table_as_its_row_says(site: &mut Site) {
    let service = &*site.start().await;
    let tables =
        [Access::Everyone, Access::Friends, Access::Invited].map(|access| [0, 1, 2].map(|stage| (access, stage)));
    let faults = join_all(tables.concat().into_iter().map(async |(access, stage)| {
        let (cast, mut faults) = (Cast::new(service).await, Vec::new());
        let mut table = cast.table(access, STAGES[stage]).await;
        // What names no match is the same at every table, so one table will do for it.
        let names_a_match = |rule: &Rule| !matches!(rule, Rule::Anyone(_) | Rule::Token(_));
        for (method, rule) in ROWS.iter().filter(|row| names_a_match(&row.1) || (access, stage) == (Access::Invited, 1))
        {
            for who in Who::ALL {
                let cell = format!("{method} by {who:?} at {access:?} {:?}", STAGES[stage]);
                let (expected, (answer, shown)) =
                    (rule.expects(who, access, stage), cast.call(method, who, &table).await);
                if answer != expected {
                    faults.push(format!("{cell}: expected {expected:?}, but got {answer:?}"));
                }
                if let Some(shown) = shown {
                    let hidden = [shown.invite_code.is_empty(), shown.watch_code.is_empty()];
                    assert_eq!(hidden, [shown.your_seat.is_none(); 2], "{cell}: the codes");
                }
                if let Rule::Acts(_) = rule {
                    let unchanged = cast.get(Who::Host).get(&table.id).await.unwrap() == table;
                    assert!(unchanged || answer == OK, "{cell}: a refusal changed the match");
                    if !unchanged {
                        table = cast.table(access, STAGES[stage]).await;
                    }
                }
            }
        }
        faults
    }));
    let faults = faults.await.concat();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
