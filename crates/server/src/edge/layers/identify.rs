//! Checks the call's credentials. On the main port that is a player's token, whose result is left for `caller.rs`. On
//! the admin port it is a key, without which no call gets further.

use http::HeaderValue;
use http::header::AUTHORIZATION;
use parlor_proto::admin::v1::admin_service_server::SERVICE_NAME as ADMIN_SERVICE;
use parlor_proto::v1::ErrorReason;

use super::{Next, Reply};
use crate::base::refusal::Refusal;
use crate::edge::call::Call;
use crate::edge::caller::{Address, Caller};
use crate::edge::gate;
use crate::edge::limits::Class;

pub(in crate::edge) async fn identify(mut call: Box<Call>, mut next: impl Next) -> Reply {
    // Taken out, so that nothing further in can log it.
    let header = call.request.headers_mut().remove(AUTHORIZATION).filter(|header| !header.is_empty());
    match (&call.connection.edge.gate, header) {
        (Some(gate), header) if call.method.full_name.starts_with(ADMIN_SERVICE) => {
            let key = gate.admit(bearer(&header.ok_or_else(gate::no_key)?).unwrap_or_default(), call.address)?;
            call.request.extensions_mut().insert(key);
        }
        (None, Some(header)) => {
            let holder = match bearer(&header) {
                Some(token) => call.connection.edge.services.players.authenticate(token).await,
                None => Err(Refusal::new(ErrorReason::TokenInvalid, "`authorization` must be `Bearer <access_token>`")),
            };
            call.bearer = holder.as_ref().ok().copied();
            call.request.extensions_mut().insert(Caller(holder.map(|holder| holder.player)));
        }
        // Health and reflection are open on both ports.
        _ => {}
    }
    if call.method.class != Class::Move {
        call.request.extensions_mut().insert(Address(call.address));
    }
    next.call(call).await
}

fn bearer(header: &HeaderValue) -> Option<&str> {
    let (scheme, token) = header.to_str().ok()?.trim().split_once([' ', '\t'])?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim_start())
}
