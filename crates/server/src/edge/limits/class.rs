//! The one table of which limits each method is under, and how much memory its calls are taken to need.

use super::budget::{Pool, Priority};

const KIB: usize = 1 << 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::edge) enum Class {
    /// A health check, which neither rates nor --max-calls apply to.
    Probe,
    Move,
    /// Holds a small record or two.
    Light,
    SignUp,
    SignIn,
    /// Holds a player's record, which may have a thousand friends.
    Ordinary,
    /// These three hold what a player has written, and each has a rate of its own.
    Chat,
    Profile,
    Report,
    /// A stream that follows one record.
    Stream,
    /// The same, with moves coming up.
    Play,
    /// A stream that follows a player's matches and friends.
    Notices,
    /// Waits for its turn to read a page of matches, most of which are shared.
    Listing,
    /// Reads a page of records.
    Heavy,
    Export,
}

impl Class {
    /// By the method's name without its package. A method that is not listed is taken for a heavy one.
    pub fn of(full_name: &str) -> Self {
        match full_name.rsplit('.').next().unwrap_or_default() {
            "Health/Check" => Self::Probe,
            "MatchService/SubmitMove" => Self::Move,
            "GameService/ListGames" | "MatchService/GetMatch" | "unknown" => Self::Light,
            "PlayerService/CreateGuest" | "PlayerService/CreateAccount" => Self::SignUp,
            "PlayerService/SignIn" => Self::SignIn,
            "MatchService/SendChat" => Self::Chat,
            "PlayerService/UpdateProfile" => Self::Profile,
            "PlayerService/ReportPlayer" => Self::Report,
            "MatchService/CreateMatch"
            | "MatchService/OfferDraw"
            | "MatchService/DeclineDraw"
            | "MatchService/DeclineInvitation"
            | "MatchService/WithdrawInvitation"
            | "MatchService/RemovePlayer"
            | "PlayerService/ChangePassword"
            | "PlayerService/UnblockPlayer"
            | "MatchService/JoinMatch"
            | "MatchService/StartMatch"
            | "MatchService/AddBot"
            | "MatchService/LeaveMatch"
            | "MatchService/ResignMatch"
            | "MatchService/InvitePlayer"
            | "MatchService/QuickMatch"
            | "MatchService/Rematch"
            | "PlayerService/RefreshSession"
            | "PlayerService/SignOut"
            | "PlayerService/GetPlayer"
            | "PlayerService/DeleteAccount"
            | "PlayerService/AddFriend"
            | "PlayerService/RemoveFriend"
            | "AdminService/EnsurePlayer"
            | "AdminService/IssueSession"
            | "AdminService/InspectPlayer"
            | "AdminService/EditPlayer"
            | "AdminService/ArrangeMatch"
            | "AdminService/EndMatch" => Self::Ordinary,
            "MatchService/StreamEvents" | "Health/Watch" => Self::Stream,
            "MatchService/Play" => Self::Play,
            "PlayerService/StreamNotices" => Self::Notices,
            "MatchService/ListMatches" => Self::Listing,
            "MatchService/ExportMatch"
            | "AdminService/InspectMatch"
            | "AdminService/ExportPlayer"
            | "AdminService/ListReports" => Self::Export,
            _ => Self::Heavy,
        }
    }

    /// Where a call in flight counts, and for how many bytes beside its request.
    pub fn cost(self) -> (Pool, usize) {
        match self {
            Self::Probe | Self::Move | Self::Light | Self::SignUp | Self::SignIn | Self::Stream | Self::Play => {
                (Pool::Calls, 12 * KIB)
            }
            Self::Ordinary | Self::Chat | Self::Profile | Self::Notices => (Pool::Calls, 48 * KIB),
            Self::Listing => (Pool::HeavyCalls, 96 * KIB),
            Self::Heavy | Self::Report => (Pool::HeavyCalls, 512 * KIB),
            Self::Export => (Pool::HeavyCalls, 1024 * KIB),
        }
    }

    /// Where an open stream counts, and for how many bytes beside its buffer.
    pub fn stream_cost(self) -> (Pool, usize) {
        match self {
            Self::Stream => (Pool::Streams, 5 * KIB),
            Self::Play => (Pool::Streams, 7 * KIB),
            Self::Notices => (Pool::Streams, 12 * KIB),
            // Enough for one whose client sends too, and so has requests of the largest size in several stages.
            _ => (Pool::Requests, 512 * KIB),
        }
    }

    /// The priority of a call whose message is still on its way. Half-sent health checks must not fill the moves' room.
    pub fn arriving(self) -> Priority {
        if self == Self::Probe { Priority::Normal } else { self.priority() }
    }

    pub fn priority(self) -> Priority {
        match self {
            Self::Probe | Self::Move => Priority::High,
            Self::Light | Self::SignUp | Self::SignIn | Self::Ordinary | Self::Chat | Self::Profile => Priority::Normal,
            Self::Stream | Self::Play | Self::Notices | Self::Listing | Self::Heavy | Self::Report | Self::Export => {
                Priority::Low
            }
        }
    }
}
