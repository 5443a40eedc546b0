//! Both versions of reflection describe the API, comments included.

macro_rules! describes_the_api {
    ($version:ident) => {
        mod $version {
            use parlor_tests::{Launch, within};
            use prost::Message;
            use prost_types::FileDescriptorProto;
            use tonic_reflection::pb::$version::ServerReflectionRequest;
            use tonic_reflection::pb::$version::server_reflection_client::ServerReflectionClient;
            use tonic_reflection::pb::$version::server_reflection_request::MessageRequest;
            use tonic_reflection::pb::$version::server_reflection_response::MessageResponse;

            #[tokio::test]
            async fn describes_the_api() {
                let server = Launch::new().start().await;
                let questions = [
                    MessageRequest::ListServices(String::new()),
                    MessageRequest::FileContainingSymbol("parlor.v1.MatchService.SubmitMove".into()),
                    MessageRequest::FileContainingSymbol("google.rpc.ErrorInfo".into()),
                ];
                let questions = questions
                    .map(|asked| ServerReflectionRequest { message_request: Some(asked), host: String::new() });
                let mut client = ServerReflectionClient::new(server.channel());
                let asking = client.server_reflection_info(futures_util::stream::iter(questions));
                let mut answers = within("reflection", asking).await.unwrap().into_inner();
                let mut answer = async || answers.message().await.unwrap().unwrap().message_response.unwrap();

                let MessageResponse::ListServicesResponse(listed) = answer().await else { panic!("no list") };
                for service in ["parlor.v1.GameService", "parlor.v1.MatchService", "grpc.health.v1.Health"] {
                    assert!(listed.service.iter().any(|listed| listed.name == service), "{service}");
                }
                assert!(!listed.service.iter().any(|listed| listed.name.contains("admin")));
                let MessageResponse::FileDescriptorResponse(files) = answer().await else { panic!("no file") };
                let file = FileDescriptorProto::decode(&*files.file_descriptor_proto[0]).unwrap();
                assert_eq!(file.name(), "parlor/v1/match_service.proto");
                assert!(file.source_code_info.unwrap().location.iter().any(|at| at.leading_comments.is_some()));
                assert!(matches!(answer().await, MessageResponse::FileDescriptorResponse(_)));
            }
        }
    };
}

describes_the_api!(v1);
describes_the_api!(v1alpha);
