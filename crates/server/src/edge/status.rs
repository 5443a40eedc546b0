//! The one place where a refusal becomes a gRPC status.

use std::collections::HashMap;
use std::time::Duration;

use parlor_proto::v1::{ErrorReason, MoveRefused};
use parlor_proto::{FIELD_TRAILER, REASON_TRAILER};
use tonic::metadata::{MetadataMap, MetadataValue};
use tonic::{Code, Status};
use tonic_types::{ErrorDetails, StatusExt};

use crate::base::refusal::Refusal;
use crate::base::{clock, telemetry};

const DOMAIN: &str = "parlor";

/// Repeats `RetryInfo`, for clients without Google's error types and for gRPC's own retry policies.
pub(super) const WAIT_TRAILER: &str = "grpc-retry-pushback-ms";

/// What gRPC makes of a negative wait.
const DO_NOT_RETRY: &str = "-1";

/// What `RetryInfo` says where nobody can know when the limit will clear.
const DEFAULT_RETRY: Duration = Duration::from_secs(1);

impl From<Refusal> for Status {
    fn from(refusal: Refusal) -> Self {
        let Refusal { reason, sentence, field, retry_after } = refusal;
        let (code, name) = (code(reason), reason.wire_name());
        if matches!(reason, ErrorReason::CorruptData | ErrorReason::NewerFormat | ErrorReason::Internal) {
            telemetry::with_call_ids(|| tracing::error!(reason = name, "{sentence}"));
        }

        let about: HashMap<_, _> = field.iter().map(|field| ("field".to_owned(), field.to_string())).collect();
        let mut details = ErrorDetails::with_error_info(name, DOMAIN, about);
        let mut trailers = MetadataMap::new();
        trailers.insert(REASON_TRAILER, MetadataValue::from_static(name));
        if let Some(field) = field.and_then(|field| field.parse().ok()) {
            trailers.insert(FIELD_TRAILER, field);
        }
        if matches!(reason, ErrorReason::MessageTooLarge | ErrorReason::TooManyMatches | ErrorReason::LimitReached) {
            // Waiting does not mend these, though retry policies take their code for one that it does.
            trailers.insert(WAIT_TRAILER, MetadataValue::from_static(DO_NOT_RETRY));
        } else if let Some(wait) = retry_after.or((code == Code::ResourceExhausted).then_some(DEFAULT_RETRY)) {
            details.set_retry_info(Some(wait));
            trailers.insert(WAIT_TRAILER, (wait.as_micros().div_ceil(1000) as u64).into());
        }
        Self::with_error_details_and_metadata(code, sentence, details, trailers)
    }
}

pub(super) fn panicked() -> Refusal {
    Refusal::new(ErrorReason::Internal, "the server hit a fault in this call; its log has the cause")
}

/// tonic answers a message that it cannot decode with a bare `INTERNAL`, though the fault is the client's. Our own
/// `INTERNAL` has a reason.
pub(super) fn undecodable(status: &Status) -> Option<Refusal> {
    (status.code() == Code::Internal && !status.metadata().contains_key(REASON_TRAILER))
        .then(|| Refusal::invalid(format_args!("the request is not this method's message: {}", status.message())))
}

/// A move's refusal, for a stream that goes on.
pub(super) fn in_stream(status: &Status) -> MoveRefused {
    let trailer = |name| status.metadata().get(name).and_then(|value| value.to_str().ok());
    MoveRefused {
        code: status.code().into(),
        reason: trailer(REASON_TRAILER).and_then(ErrorReason::from_wire_name).unwrap_or_default().into(),
        message: status.message().into(),
        field: trailer(FIELD_TRAILER).unwrap_or_default().into(),
        retry_after: trailer(WAIT_TRAILER).and_then(|wait| wait.parse().ok()).map(clock::duration),
    }
}

fn code(reason: ErrorReason) -> Code {
    use ErrorReason::*;
    match reason {
        InvalidField | IllegalMove | WrongGame | UnknownGame | InvalidName | InvalidPassword | BadPageToken => {
            Code::InvalidArgument
        }
        NotYourTurn | MatchNotRunning | MatchFull | SeatTaken | MatchOver | MatchNotOver | NotEnoughPlayers
        | NothingToForfeit | RatedTable | AlreadyAnAccount | GameFault | MatchStarted => Code::FailedPrecondition,
        StaleSequence => Code::Aborted,
        HistoryChanged => Code::OutOfRange,
        TokenMissing | TokenInvalid | TokenExpired | TokenWrongAudience | WrongCredentials => Code::Unauthenticated,
        NotSeated | NotHost | NotAdmitted | RatingOutOfRange | AccountRequired | HeldAnotherSeat | GuestsDisabled
        | AccountsDisabled | PlayerBanned | TablesDisabled | SelfDeleteDisabled | KeyNotAllowed | ChatDisabled => {
            Code::PermissionDenied
        }
        MatchNotFound | PlayerNotFound | DeliveryNotFound | ReportNotFound => Code::NotFound,
        UsernameTaken => Code::AlreadyExists,
        RateLimited | TooManyMatches | TooManyStreams | Overloaded | LimitReached | MessageTooLarge => {
            Code::ResourceExhausted
        }
        StoreUnavailable | StoreFull | Draining | NewerFormat | IssuerUnavailable | ArchiveUnavailable => {
            Code::Unavailable
        }
        CallTimedOut => Code::DeadlineExceeded,
        CorruptData => Code::DataLoss,
        Internal | Unspecified => Code::Internal,
    }
}

#[cfg(test)]
mod tests {
    use prost::Message;
    use prost_types::FileDescriptorSet;

    use super::*;

    #[test]
    fn every_reason_has_the_code_that_its_comment_promises() {
        let files = FileDescriptorSet::decode(parlor_proto::DESCRIPTORS).unwrap().file;
        let file = files.iter().find(|file| file.name() == "parlor/v1/error.proto").unwrap();
        let comments = &file.source_code_info.as_ref().unwrap().location;
        for (index, value) in file.enum_type[0].value.iter().enumerate().skip(1) {
            // The path of the first enum's value number `index`, in descriptor.proto's field numbers.
            let comment = comments.iter().find(|location| location.path == [5, 0, 2, index as i32]).unwrap();
            let (promised, _) = comment.leading_comments().trim().split_once(':').unwrap();
            let code = code(ErrorReason::try_from(value.number()).unwrap());
            assert_eq!(format!("{code:?}").to_uppercase(), promised.replace('_', ""), "{}", value.name());
        }
    }
}
