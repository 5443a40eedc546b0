//! Players who are online, and their friends.

use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use futures_util::future::try_join_all;
use futures_util::stream::FuturesUnordered;
use futures_util::{StreamExt, TryStreamExt, stream};
use parlor_client::{Client, Notice, NoticeStream};
use serde_json::{Value, json};
use tokio::time::sleep;

use crate::pairs::Pair;
use crate::{WIDTH, announce};

/// Time for the set-up's last follow-ups to pass, and for the caller to read its counters.
const PAUSE: Duration = Duration::from_secs(2);

/// Keeps pairs of friends online, who do nothing.
pub async fn idle(server: &Client, players: usize, time: Duration) -> Result<Value> {
    let pairs = stream::iter(0..players / 2).map(async |_| {
        let Pair([one, other]) = Pair::new(server).await?;
        befriend(&one, &other).await?;
        anyhow::Ok(vec![go_online(&one).await?, go_online(&other).await?])
    });
    let mut streams = pairs.buffer_unordered(WIDTH).try_concat().await?;
    let waiting = async {
        sleep(PAUSE).await;
        announce();
        sleep(time + PAUSE).await;
    };
    let mut breaks: FuturesUnordered<_> = streams.iter_mut().map(|it| until(it, |it| *it == Notice::Reset)).collect();
    tokio::select! {
        () = waiting => Ok(json!({ "players": breaks.len() })),
        broken = breaks.next() => bail!("a stream broke: {broken:?}"),
    }
}

/// Brings one player online at `server`, whose friends all listen at `other`. It announces that, and that all have heard.
pub async fn arrival(server: &Client, other: &Client, friends: usize) -> Result<Value> {
    let popular = server.anonymous();
    popular.create_guest("Popular").await?;
    let mut streams = Vec::new();
    for _ in 0..friends {
        let friend = other.anonymous();
        friend.create_guest("Friend").await?;
        befriend(&popular, &friend).await?;
        streams.push(go_online(&friend).await?);
    }
    sleep(PAUSE).await;
    announce();
    sleep(PAUSE / 10).await;
    let began = Instant::now();
    let _online = go_online(&popular).await?;
    let heard = streams.iter_mut().map(|notices| until(notices, |it| matches!(it, Notice::Friend(it) if it.online)));
    try_join_all(heard).await?;
    let seconds = began.elapsed().as_secs_f64();
    announce();
    sleep(PAUSE / 10).await;
    Ok(json!({ "friends": friends, "seconds": seconds }))
}

async fn befriend(one: &Client, other: &Client) -> Result<()> {
    one.add_friend(&other.get_player(None).await?.id).await?;
    other.add_friend(&one.get_player(None).await?.id).await?;
    Ok(())
}

async fn go_online(player: &Client) -> Result<NoticeStream> {
    let mut notices = player.stream_notices().await?;
    until(&mut notices, |notice| *notice == Notice::CaughtUp).await?;
    Ok(notices)
}

async fn until(notices: &mut NoticeStream, wanted: impl Fn(&Notice) -> bool) -> Result<()> {
    while !wanted(&notices.next().await?) {}
    Ok(())
}
