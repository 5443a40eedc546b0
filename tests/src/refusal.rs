//! Checks that a refusal has the form that `error.proto` promises.

use std::fmt::Debug;

use parlor_proto::v1::ErrorReason;
use parlor_proto::{FIELD_TRAILER, REASON_TRAILER};
use tonic::{Code, Status};
use tonic_types::StatusExt;

use crate::Answer;

/// An outcome that should be a refusal.
pub trait Refused {
    /// Asserts the reason, in both of its places, and its gRPC code. Gives the status, to check its sentence.
    #[track_caller]
    fn refused(self, reason: ErrorReason) -> Status;
}

impl Refused for Status {
    fn refused(self, reason: ErrorReason) -> Status {
        assert_eq!((self.code(), reason_of(&self)), (code_of(reason), Some(reason)), "{}", self.message());
        let info = self.get_details_error_info().expect("a refusal carries ErrorInfo");
        assert_eq!((info.reason.as_str(), info.domain.as_str()), (reason.wire_name(), "parlor"));
        assert_eq!(info.metadata.get("field").map(String::as_str), field_of(&self));
        assert!(!self.message().is_empty(), "a refusal has a sentence");
        self
    }
}

impl<T: Debug> Refused for Answer<T> {
    fn refused(self, reason: ErrorReason) -> Status {
        match self {
            Ok(answer) => panic!("expected {}, but got {answer:?}", reason.wire_name()),
            Err(status) => status.refused(reason),
        }
    }
}

/// The field in a status's trailer.
pub fn field_of(status: &Status) -> Option<&str> {
    status.metadata().get(FIELD_TRAILER)?.to_str().ok()
}

/// The reason in a status's trailer.
pub fn reason_of(status: &Status) -> Option<ErrorReason> {
    ErrorReason::from_wire_name(status.metadata().get(REASON_TRAILER)?.to_str().ok()?)
}

/// The gRPC code that starts the reason's comment in `error.proto`.
pub fn code_of(reason: ErrorReason) -> Code {
    let contract = include_str!("../../proto/parlor/v1/error.proto");
    let (above, _) = contract.split_once(&format!(" {} =", reason.as_str_name())).expect("the reason is listed");
    let (_, comment) = above.rsplit_once(";\n").expect("another reason comes before it");
    let (name, _) = comment.trim_start_matches([' ', '/']).split_once(':').expect("the comment starts with a code");
    let named = |code: &Code| format!("{code:?}").eq_ignore_ascii_case(&name.replace('_', ""));
    (0..=16).map(Code::from_i32).find(named).expect("the comment names a gRPC code")
}
