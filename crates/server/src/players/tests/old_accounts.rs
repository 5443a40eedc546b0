//! Players as version 0.1.0 stores them: accounts with only the exact claim on their username, and unchecked names.

use parlor_proto::v1::ErrorReason;
use parlor_store::Store;

use super::{HERE, World};
use crate::base::ids::PlayerId;
use crate::base::records::Loaded;
use crate::players::claims::ClaimRules;
use crate::players::passwords::Hashers;
use crate::players::stored::{PlayerKind, PlayerRecord, UsernameClaim};
use crate::players::usernames::USERNAME;
use crate::players::{issuer, spelling};

const PASSWORD: &str = "a long test password";

impl World {
    async fn claim_on(&self, name: &str) -> Loaded<UsernameClaim> {
        Loaded::read(&*self.store, USERNAME.key(spelling::exact_id(name))).await.unwrap()
    }

    async fn old_account(&self, name: &str) -> String {
        let (id, password_hash) =
            (PlayerId::random(), Hashers::new().turn().await.unwrap().hash(PASSWORD).await.unwrap());
        let kind = PlayerKind::Account.into();
        let account = PlayerRecord { kind, username: name.to_owned(), password_hash, ..Default::default() };
        self.edit(id, |record| record.clone_from(&account)).await;
        let _ =
            self.store.commit(self.claim_on(name).await.put(&UsernameClaim { player: id.to_bytes() })).await.unwrap();
        id.to_string()
    }

    async fn sign_in(&self, name: &str) -> String {
        self.players.accounts.sign_in(name, PASSWORD, HERE).await.unwrap().0.id
    }

    async fn is_taken(&self, name: &str) -> bool {
        let made = self.players.accounts.create(None, name, PASSWORD, "", HERE).await;
        made.is_err_and(|refusal| refusal.reason == ErrorReason::UsernameTaken)
    }
}

#[tokio::test]
async fn an_old_account_is_protected_and_found_in_any_case() {
    let world = World::new(0).await;
    for (name, other) in [("Aydın", "AYDIN"), ("İpek", "ipek"), ("ali", "ALİ"), ("Işıklı", "ışıklı")] {
        let id = world.old_account(name).await;
        assert!(world.is_taken(other).await, "{other}");
        assert_eq!(world.players.usernames.look_up(other).await.unwrap().id.to_string(), id);
        assert_eq!(world.sign_in(other).await, id);
        assert!(
            world.claim_on(&name.replace(['ı', 'İ'], "i")).await.value.is_some(),
            "signing in adds the plain claim"
        );
    }
}

#[tokio::test]
async fn two_old_accounts_that_now_collide_both_keep_working() {
    let world = World::new(0).await;
    let (dotless, dotted) = (world.old_account("Aydın").await, world.old_account("Aydin").await);
    for (name, id) in [("aydın", &dotless), ("AYDIN", &dotted), ("Aydın", &dotless), ("Aydin", &dotted)] {
        assert_eq!(world.sign_in(name).await, *id);
    }
    let delete = async |id| {
        world.players.deletions.delete(PlayerId::parse(id).unwrap(), PASSWORD, HERE, &*world.forgotten).await
    };
    delete(&dotted).await.unwrap();
    assert!(world.is_taken("Aydin").await);
    assert_eq!(world.sign_in("AYDIN").await, dotless);
    delete(&dotless).await.unwrap();
    assert_eq!(world.store.records(USERNAME), []);
}

#[tokio::test]
async fn a_new_account_has_the_exact_claim_and_a_plain_one_left_by_an_older_replica_is_free() {
    let (world, id) = (World::new(0).await, PlayerId::random());
    world.sign_up(id, false, "Aydın").await.unwrap();
    world.recover().await;
    assert_eq!(world.claim_on("Aydın").await.value.unwrap().player, id.as_bytes());
    world.edit(id, |record| *record = PlayerRecord::default()).await;
    assert!(!world.is_taken("AYDIN").await);
}

#[tokio::test]
async fn a_stored_name_that_is_private_or_blank_goes_at_the_next_sign_in() {
    let (world, id) = (World::new(0).await, PlayerId::random());
    let rules = ClaimRules::new("parlor", &world.players.settings).unwrap();
    let identity = rules.read(&serde_json::json!({"aud": "parlor", "sub": "1"})).unwrap();
    for (stored, shown, kept) in [
        ("jane@corp.example", "Player", "Player"),
        ("+15555550100", "Player", "Player"),
        ("\u{2800}", "\u{2800}", "Player"),
        ("Jane", "Jane", "Jane"),
    ] {
        let old = PlayerRecord { kind: PlayerKind::External.into(), display_name: stored.into(), ..Default::default() };
        world.edit(id, |record| record.clone_from(&old)).await;
        assert_eq!(world.players.caller(id).await.unwrap().display_name, shown);
        world
            .players
            .records
            .update(id, |draft| issuer::update_player(draft, &Default::default(), &identity))
            .await
            .unwrap();
        assert_eq!(world.players.records.read(id).await.unwrap().display_name, kept);
    }
}
