//! The table of methods, built from the protos and found by a request's path.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, LazyLock};

use http::Request;
use parlor_proto::admin::v1::admin_service_server::AdminServiceServer;
use parlor_proto::v1::game_service_server::GameServiceServer;
use parlor_proto::v1::match_service_server::MatchServiceServer;
use parlor_proto::v1::player_service_server::PlayerServiceServer;
use prost::Message;
use prost_types::{FileDescriptorSet, MethodDescriptorProto};
use tonic::Status;
use tonic::body::Body;
use tonic::codec::CompressionEncoding;
use tonic::server::NamedService;
use tower::Service;

use super::admin_service::AdminApi;
use super::game_service::GameApi;
use super::health::Health;
use super::match_service::MatchApi;
use super::method::{Handler, Handling, Method};
use super::player_service::PlayerApi;
use super::services::Services;

const DESCRIPTORS: [&[u8]; 5] = [
    parlor_proto::DESCRIPTORS,
    tonic_health::pb::FILE_DESCRIPTOR_SET,
    tonic_reflection::pb::v1::FILE_DESCRIPTOR_SET,
    tonic_reflection::pb::v1alpha::FILE_DESCRIPTOR_SET,
    // So that a reflecting client can show a refusal's details.
    tonic_types::pb::FILE_DESCRIPTOR_SET,
];

const REFLECTION: [&str; 2] = [
    tonic_reflection::pb::v1::server_reflection_server::SERVICE_NAME,
    tonic_reflection::pb::v1alpha::server_reflection_server::SERVICE_NAME,
];

const BUILT_IN: &str = "the descriptors that are built in are valid";

/// The methods of each service, by its full name.
static METHODS: LazyLock<HashMap<String, Vec<MethodDescriptorProto>>> = LazyLock::new(|| {
    let mut methods = HashMap::new();
    for mut file in DESCRIPTORS.into_iter().flat_map(|set| FileDescriptorSet::decode(set).expect(BUILT_IN).file) {
        let services = std::mem::take(&mut file.service).into_iter();
        methods.extend(services.map(|service| (format!("{}.{}", file.package(), service.name()), service.method)));
    }
    methods
});

pub(super) struct Routes {
    by_full_name: HashMap<String, Arc<Method>>,
    /// Stands for every other path, so that no client can coin a metric's label.
    unknown: Arc<Method>,
    max_message: usize,
}

/// The generated servers have these two methods, but no trait for them.
macro_rules! add {
    ($routes:ident, $server:expr) => {{
        let max_message = $routes.max_message;
        $routes.add(move || $server.max_decoding_message_size(max_message).accept_compressed(CompressionEncoding::Gzip))
    }};
}

impl Routes {
    pub fn for_players(services: &Arc<Services>, health: &Health, max_message: usize) -> Self {
        let mut routes = Self::empty(max_message);
        let [games, matches, players] = [(); 3].map(|()| services.clone());
        add!(routes, GameServiceServer::new(GameApi(games)));
        add!(routes, MatchServiceServer::new(MatchApi(matches)));
        add!(routes, PlayerServiceServer::new(PlayerApi(players)));
        routes.with_standard_services(health)
    }

    pub fn for_admin(services: &Arc<Services>, health: &Health, max_message: usize) -> Self {
        let (mut routes, services) = (Self::empty(max_message), services.clone());
        add!(routes, AdminServiceServer::new(AdminApi(services)));
        routes.with_standard_services(health)
    }

    fn empty(max_message: usize) -> Self {
        Self { by_full_name: HashMap::new(), unknown: unknown(), max_message }
    }

    /// Adds health, and reflection, which lists the services of this port alone.
    fn with_standard_services(mut self, health: &Health) -> Self {
        let health = health.service();
        add!(self, health);
        let served = self.by_full_name.keys().filter_map(|name| Some(name.split_once('/')?.0));
        let names: BTreeSet<_> = served.chain(REFLECTION).map(str::to_owned).collect();
        let reflection = move || {
            let empty = tonic_reflection::server::Builder::configure().include_reflection_service(false);
            let described =
                DESCRIPTORS.into_iter().fold(empty, |builder, set| builder.register_encoded_file_descriptor_set(set));
            names.iter().fold(described, |builder, name| builder.with_service_name(name))
        };
        let old_reflection = reflection.clone();
        add!(self, reflection().build_v1().expect(BUILT_IN));
        add!(self, old_reflection().build_v1alpha().expect(BUILT_IN));
        self
    }

    /// A service is made at its first call. That spares a start the work of reflection, which reads every proto.
    fn add<S>(&mut self, make: impl FnOnce() -> S + Send + 'static)
    where
        S: NamedService + Service<Request<Body>, Future = Handling> + Clone + Send + Sync + 'static,
    {
        let server = Arc::new(LazyLock::new(make));
        for descriptor in METHODS.get(S::NAME).into_iter().flatten() {
            let (full_name, server) = (format!("{}/{}", S::NAME, descriptor.name()), server.clone());
            // A generated server is always ready.
            let handler = Box::new(move |request| S::clone(&server).call(request));
            self.by_full_name.insert(full_name.clone(), Method::new(full_name, descriptor, handler));
        }
    }

    pub fn find(&self, path: &str) -> Arc<Method> {
        path.strip_prefix('/').and_then(|name| self.by_full_name.get(name)).unwrap_or(&self.unknown).clone()
    }
}

fn unknown() -> Arc<Method> {
    let descriptor = MethodDescriptorProto { name: Some("unknown".into()), ..Default::default() };
    let handler: Handler = Box::new(|_| {
        let status = Status::unimplemented("this port has no such method; reflection lists those that it has");
        Box::pin(std::future::ready(Ok(status.into_http())))
    });
    Method::new("unknown".into(), &descriptor, handler)
}
