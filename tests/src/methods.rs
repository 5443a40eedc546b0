//! The methods in the protos, for tests that must cover each, and a way to call any of them.

use std::sync::LazyLock;

use bytes::{Buf, BufMut};
use prost_reflect::{DescriptorPool, MethodDescriptor};
use tonic::client::Grpc;
use tonic::codec::{Codec, DecodeBuf, Decoder, EncodeBuf, Encoder};
use tonic::{Request, Status};

use crate::{Answer, Player, within};

pub(crate) static PROTOS: LazyLock<DescriptorPool> =
    LazyLock::new(|| DescriptorPool::decode(parlor_proto::DESCRIPTORS).expect("the descriptors are sound"));

/// Parlor's methods on the main port.
pub fn player_methods() -> Vec<MethodDescriptor> {
    methods(false)
}

/// Parlor's methods on the admin port.
pub fn admin_methods() -> Vec<MethodDescriptor> {
    methods(true)
}

fn methods(admin: bool) -> Vec<MethodDescriptor> {
    let services = PROTOS.services().filter(|service| service.package_name().starts_with("parlor.admin.") == admin);
    services.flat_map(|service| service.methods().collect::<Vec<_>>()).collect()
}

impl Player {
    /// Calls a method, unary or streaming, with these bytes as its request, and reads as far as its first message.
    pub async fn call(&self, method: &MethodDescriptor, bytes: Vec<u8>) -> Answer<()> {
        let path = format!("/{}/{}", method.parent_service().full_name(), method.name()).parse().expect("a valid path");
        let mut client = Grpc::new(self.connection());
        within(method.name(), async {
            client.ready().await.expect("the server is up");
            client.server_streaming(Request::new(bytes), path, Verbatim).await?.into_inner().message().await.map(drop)
        })
        .await
    }
}

/// Sends bytes as they are, and discards what comes back.
struct Verbatim;

impl Codec for Verbatim {
    type Encode = Vec<u8>;
    type Decode = ();
    type Encoder = Self;
    type Decoder = Self;

    fn encoder(&mut self) -> Self {
        Self
    }

    fn decoder(&mut self) -> Self {
        Self
    }
}

impl Encoder for Verbatim {
    type Item = Vec<u8>;
    type Error = Status;

    fn encode(&mut self, bytes: Vec<u8>, buffer: &mut EncodeBuf<'_>) -> Answer<()> {
        buffer.put_slice(&bytes);
        Ok(())
    }
}

impl Decoder for Verbatim {
    type Item = ();
    type Error = Status;

    fn decode(&mut self, buffer: &mut DecodeBuf<'_>) -> Answer<Option<()>> {
        buffer.advance(buffer.remaining());
        Ok(Some(()))
    }
}
