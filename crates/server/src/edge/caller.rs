//! Who is calling. The token is checked once, as a call begins, but only a method that asks refuses a bad one: so
//! `RefreshSession` works with an expired token attached.

use std::net::{IpAddr, Ipv4Addr};

use parlor_proto::v1::ErrorReason;
use tonic::{Extensions, Request};

use crate::base::ids::PlayerId;
use crate::base::refusal::{Refusal, Result};

/// What became of a request's token. A request without one has no such extension.
#[derive(Clone)]
pub(super) struct Caller(pub Result<PlayerId>);

/// The client's address, for the methods that check a password.
#[derive(Clone, Copy)]
pub(super) struct Address(pub IpAddr);

pub(crate) fn address<T>(request: &Request<T>) -> IpAddr {
    request.extensions().get::<Address>().map_or(Ipv4Addr::UNSPECIFIED.into(), |address| address.0)
}

/// The caller of a method that is also open to those without a token.
pub(crate) fn optional<T>(request: &Request<T>) -> Result<Option<PlayerId>> {
    optional_in(request.extensions())
}

fn optional_in(extensions: &Extensions) -> Result<Option<PlayerId>> {
    extensions.get::<Caller>().map(|caller| caller.0.clone()).transpose()
}

/// The caller of a method that needs a token.
pub(crate) fn required<T>(request: &Request<T>) -> Result<PlayerId> {
    required_in(request.extensions())
}

pub(super) fn required_in(extensions: &Extensions) -> Result<PlayerId> {
    optional_in(extensions)?.ok_or_else(|| {
        Refusal::new(
            ErrorReason::TokenMissing,
            "this call needs `authorization: Bearer <access_token>`; CreateGuest or SignIn gives one",
        )
    })
}
