//! Limits how often an address and a player may call.

use super::{Next, Reply};
use crate::edge::call::Call;
use crate::edge::limits::Class;

pub(in crate::edge) async fn per_address(call: Box<Call>, mut next: impl Next) -> Reply {
    if let Some(rates) = &call.connection.edge.rates
        && call.method.class != Class::Probe
    {
        rates.address.charge(&call.address)?;
        match call.method.class {
            Class::SignUp => rates.sign_up.charge(&call.address)?,
            Class::SignIn => rates.sign_in.charge(&call.address)?,
            _ => {}
        }
    }
    next.call(call).await
}

pub(in crate::edge) async fn per_player(call: Box<Call>, mut next: impl Next) -> Reply {
    if let (Some(rates), Some(bearer)) = (&call.connection.edge.rates, &call.bearer) {
        rates.player.charge(&bearer.player)?;
        match call.method.class {
            Class::Chat => rates.chat.charge(&bearer.player)?,
            Class::Profile => rates.profile.charge(&bearer.player)?,
            Class::Report => rates.report.charge(&bearer.player)?,
            _ => {}
        }
    }
    next.call(call).await
}
