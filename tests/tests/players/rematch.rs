//! `Rematch`.

use std::time::Duration;

use parlor_proto::v1::{BotLevel, OnTimeout};

use crate::prelude::*;

on_both_stores!(
    everyone_lands_at_one_table_with_the_same_settings_and_bots_one_seat_on,
    a_seat_is_kept_for_who_has_not_called_yet,
    a_rated_rematch_is_rated,
);
and_in_the_archive!(everyone_lands_at_one_table_with_the_same_settings_and_bots_one_seat_on, a_rated_rematch_is_rated,);

async fn everyone_lands_at_one_table_with_the_same_settings_and_bots_one_seat_on(site: &mut Site) {
    let service = site.start().await;
    let [ann, bob, cat, stranger] = service.guests().await;
    let settings =
        TableSettings { access: Access::Invited.into(), ..clock(Duration::from_secs(999), OnTimeout::Forfeit) };
    let id = seat(table_with(GAME, 4, settings), &[&ann, &bob, &cat]).await;
    ann.add_bot(&id, BotLevel::Hard, None).await.unwrap();
    ann.rematch(&id).await.refused(MatchNotOver);
    for player in [&cat, &bob, &ann] {
        player.resign(&id).await.unwrap();
    }
    service.put_away(&id).await;

    let answers = join_all([&ann, &bob, &cat, &ann, &bob].map(async |player| player.rematch(&id).await.unwrap())).await;
    let (old, new) = (ann.get(&id).await.unwrap(), ann.get(&answers[0].id).await.unwrap());
    assert!(answers.iter().all(|answer| answer.id == old.next_match_id && answer.your_seat.is_some()));
    assert_eq!(holders(&new), ["", &ann.id, &bob.id, &cat.id]);
    assert_eq!((new.state(), new.seats[0].bot()), (MatchState::Running, BotLevel::Hard));
    assert_eq!((new.settings, new.options), (old.settings, old.options));
    assert_ne!(new.fairness.unwrap().commitment, old.fairness.unwrap().commitment);
    assert_ne!(new.invite_code, old.invite_code);
    stranger.get(&new.id).await.refused(NotAdmitted);
}

async fn a_seat_is_kept_for_who_has_not_called_yet(site: &mut Site) {
    let service = site.start().await;
    let [ann, bob, stranger] = service.guests().await;
    let id = seat(table(GAME, 2), &[&ann, &bob]).await;
    bob.resign(&id).await.unwrap();

    let offered = bob.rematch(&id).await.unwrap();
    assert_eq!((offered.state(), offered.your_seat), (MatchState::Waiting, Some(0)));
    assert!(offered.seats[1].reserved && !offered.seats[1].open);
    stranger.join(&offered.id).await.refused(MatchFull);
    stranger.rematch(&id).await.refused(NotSeated);
    let accepted = ann.rematch(&id).await.unwrap();
    assert_eq!((accepted.state(), accepted.your_seat, accepted.id), (MatchState::Running, Some(1), offered.id));
}

async fn a_rated_rematch_is_rated(site: &mut Site) {
    let service = site.start().await;
    let [ann, bob] = accounts(service).await;
    let id = beat(&ann, &bob).await;
    tokio::join!(ann.rating_after(1), bob.rating_after(1));
    service.put_away(&id).await;
    let (again, _) = tokio::try_join!(ann.rematch(&id), bob.rematch(&id)).unwrap();
    ann.resign(&again.id).await.unwrap();
    let ratings = (ann.rating_after(2).await, bob.rating_after(2).await);
    assert!(ratings.0 < 1500 && ratings.1 > 1500, "an upset weighs more than an even result: {ratings:?}");
}
