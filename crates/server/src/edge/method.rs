//! One gRPC method: the service that answers it, the limits that it is under, and its metrics.

use std::convert::Infallible;
use std::sync::{Arc, OnceLock};

use futures_util::future::BoxFuture;
use http::{Request, Response};
use metrics::{Counter, Histogram, SharedString};
use parlor_proto::v1::ErrorReason;
use prost_reflect::MessageDescriptor;
use prost_types::MethodDescriptorProto;
use tonic::Code;
use tonic::body::Body;

use super::limits::Class;
use crate::base::descriptors::POOL;
use crate::base::refusal::{self, Refusal};

/// By the code's number.
pub(super) const CODE_NAMES: [&str; 17] = [
    "OK",
    "CANCELLED",
    "UNKNOWN",
    "INVALID_ARGUMENT",
    "DEADLINE_EXCEEDED",
    "NOT_FOUND",
    "ALREADY_EXISTS",
    "PERMISSION_DENIED",
    "RESOURCE_EXHAUSTED",
    "FAILED_PRECONDITION",
    "ABORTED",
    "OUT_OF_RANGE",
    "UNIMPLEMENTED",
    "INTERNAL",
    "UNAVAILABLE",
    "DATA_LOSS",
    "UNAUTHENTICATED",
];

pub(super) type Handling = BoxFuture<'static, Result<Response<Body>, Infallible>>;
pub(super) type Handler = Box<dyn Fn(Request<Body>) -> Handling + Send + Sync>;

pub(super) struct Method {
    /// Such as `parlor.v1.MatchService/SubmitMove`.
    pub full_name: Arc<str>,
    pub class: Class,
    pub streams_requests: bool,
    pub streams_responses: bool,
    pub metrics: MethodMetrics,
    pub handler: Handler,
    request_type: String,
    response_type: String,
}

impl Method {
    pub fn new(full_name: String, descriptor: &MethodDescriptorProto, handler: Handler) -> Arc<Self> {
        Arc::new(Self {
            class: Class::of(&full_name),
            streams_requests: descriptor.client_streaming(),
            streams_responses: descriptor.server_streaming(),
            metrics: MethodMetrics::new(descriptor.name()),
            full_name: full_name.into(),
            handler,
            request_type: descriptor.input_type().to_owned(),
            response_type: descriptor.output_type().to_owned(),
        })
    }

    /// False for the one that stands for every unknown path.
    pub fn exists(&self) -> bool {
        !self.request_type.is_empty()
    }

    pub fn request_type(&self) -> refusal::Result<MessageDescriptor> {
        message_type(&self.request_type)
    }

    pub fn response_type(&self) -> refusal::Result<MessageDescriptor> {
        message_type(&self.response_type)
    }
}

fn message_type(name: &str) -> refusal::Result<MessageDescriptor> {
    let missing = || Refusal::new(ErrorReason::Internal, format_args!("this build lacks the descriptor of {name}"));
    POOL.get_message_by_name(name).ok_or_else(missing)
}

/// One method's metrics. Each is looked up once, on its first use.
pub(super) struct MethodMetrics {
    method: SharedString,
    calls: [OnceLock<Counter>; CODE_NAMES.len()],
    seconds: OnceLock<Histogram>,
}

impl MethodMetrics {
    fn new(method: &str) -> Self {
        let metrics = Self { method: method.to_owned().into(), calls: Default::default(), seconds: OnceLock::new() };
        // A rate needs a series that starts at zero.
        metrics.calls(Code::Ok).increment(0);
        metrics
    }

    pub fn calls(&self, code: Code) -> &Counter {
        self.calls[code as usize].get_or_init(|| {
            metrics::counter!("parlor_calls_total", "method" => self.method.clone(), "code" => CODE_NAMES[code as usize])
        })
    }

    pub fn seconds(&self) -> &Histogram {
        self.seconds.get_or_init(|| metrics::histogram!("parlor_call_seconds", "method" => self.method.clone()))
    }
}
