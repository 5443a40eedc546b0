//! Traces reach an OTLP collector, under the caller's `traceparent`.

use opentelemetry_proto::tonic::collector::trace::v1::trace_service_server::{TraceService, TraceServiceServer};
use opentelemetry_proto::tonic::collector::trace::v1::{ExportTraceServiceRequest, ExportTraceServiceResponse};
use opentelemetry_proto::tonic::common::v1::any_value::Value;
use opentelemetry_proto::tonic::trace::v1::Span;
use opentelemetry_proto::tonic::trace::v1::span::SpanKind;
use parlor_proto::v1::GetMatchRequest;
use parlor_tests::{Launch, table, within};
use tokio::net::TcpListener;
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tonic::transport::server::TcpIncoming;
use tonic::{Request, Response, Status};

struct Collector(UnboundedSender<Span>);

#[tonic::async_trait]
impl TraceService for Collector {
    async fn export(
        &self,
        request: Request<ExportTraceServiceRequest>,
    ) -> Result<Response<ExportTraceServiceResponse>, Status> {
        let scopes = request.into_inner().resource_spans.into_iter().flat_map(|resource| resource.scope_spans);
        for span in scopes.flat_map(|scope| scope.spans) {
            self.0.send(span).map_err(|_| Status::unavailable("the test is over"))?;
        }
        Ok(Response::new(ExportTraceServiceResponse::default()))
    }
}

#[tokio::test]
async fn a_call_is_a_child_of_its_traceparent_unless_that_is_not_sampled() {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let endpoint = format!("http://{}", listener.local_addr().unwrap());
    let (collected, mut spans) = unbounded_channel();
    let collector = TraceServiceServer::new(Collector(collected));
    tokio::spawn(tonic::transport::Server::builder().serve_with_incoming(collector, TcpIncoming::from(listener)));

    let server = Launch::new().flag("--otlp-endpoint", endpoint).env("OTEL_BSP_SCHEDULE_DELAY", 50).start().await;
    let ann = server.guest("Ann").await;
    let id = ann.create(table("pachisi", 2)).await.unwrap().id;
    for (trace, sampled) in [("aa", "00"), ("bb", "01")] {
        let mut request = Request::new(GetMatchRequest { match_id: id.clone(), ..Default::default() });
        let traceparent = format!("00-{}-{}-{sampled}", trace.repeat(16), "cc".repeat(8));
        request.metadata_mut().insert("traceparent", traceparent.parse().unwrap());
        ann.matches().get_match(request).await.unwrap();
    }

    let mut named = async |name| loop {
        let span = within("a span", spans.recv()).await.unwrap();
        if span.name == name {
            return span;
        }
    };
    assert!(named("parlor.v1.PlayerService/CreateGuest").await.parent_span_id.is_empty());
    let span = named("parlor.v1.MatchService/GetMatch").await;
    assert_eq!(
        (&*span.trace_id, &*span.parent_span_id, span.kind()),
        (&[0xbb; 16][..], &[0xcc; 8][..], SpanKind::Server)
    );
    let attribute = |key| span.attributes.iter().find(|pair| pair.key == key)?.value.clone()?.value;
    assert_eq!(attribute("match_id"), Some(Value::StringValue(id)));
    assert_eq!(attribute("rpc.grpc.status_code"), Some(Value::IntValue(0)));
}

#[tokio::test]
async fn a_collector_that_never_answers_holds_up_neither_calls_nor_the_exit() {
    let mute = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let mut server =
        Launch::new().flag("--otlp-endpoint", format!("http://{}", mute.local_addr().unwrap())).start().await;
    server.guest("Ann").await;
    assert!(server.stop().await.success());
}
