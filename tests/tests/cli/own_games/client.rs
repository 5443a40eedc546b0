//! The Rust client.

use parlor_client::v1::event::Kind;
use parlor_client::v1::{self, ErrorReason};
use parlor_client::{Client, Error, JsonMessage};
use prost::Message;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{service, table_of};
use crate::client::{guest, reach};

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Bid {
    bid: u32,
}

#[tokio::test]
async fn the_client_takes_and_gives_json_values_and_serde_types() {
    let service = service().await;
    let ann = guest(Client::new(service.replicas[0].url()).unwrap()).await;
    let table = ann.create_match(table_of("auction", 1, json!({ "lot": "lamp" }))).await.unwrap();
    assert_eq!(table.options.unwrap().to_value::<Value>().unwrap(), json!({ "lot": "lamp", "most": 100 }));

    let mut live = ann.follow(&table.id).await.unwrap();
    assert_eq!(live.view_as::<Value>().unwrap(), Some(json!({ "lot": "lamp", "yourBid": null })));
    assert_eq!(live.legal_moves_as::<Bid>().unwrap(), [Bid { bid: 5 }, Bid { bid: 6 }]);
    assert!(matches!(live.view_as::<Bid>(), Err(Error::Json(why)) if why.contains("missing field `bid`")));
    assert!(matches!(v1::Move::default().to_value::<Value>(), Err(Error::Json(_))));

    assert_eq!(live.submit_value("pass").await.unwrap_err().reason(), Some(ErrorReason::IllegalMove));
    assert_eq!(live.submit_value(&Bid { bid: 13 }).await.unwrap_err().reason(), Some(ErrorReason::GameFault));
    assert_eq!(service.replicas[0].metric("parlor_game_faults_total", &[("game", "auction")]).await, 1.0);

    let event = live.submit_value(&json!({ "bid": 20 })).await.unwrap().unwrap();
    let Some(Kind::Moved(moved)) = event.kind else { panic!("{event:?}") };
    assert_eq!(moved.effect.unwrap().to_value::<Value>().unwrap(), json!({ "gasp": "lamp" }));
    reach(&mut live, event.sequence + 1).await;
    assert_eq!(live.current().outcome.as_ref().unwrap().scores, [20.0]);
}

#[tokio::test]
async fn the_client_reads_an_export_above_the_usual_limit_of_grpc() {
    let service = service().await;
    let (id, players) = service.running(table_of("counter", 2, json!({ "padding": 16_000, "endsAt": 270 }))).await;
    for count in 0..270 {
        players[count % 2].submit(&id, &v1::Move::from_value("up").unwrap(), 0, 0).await.unwrap();
    }
    let request = v1::ExportMatchRequest { match_id: id, ..Default::default() };
    let record = Client::new(service.replicas[0].url()).unwrap().export_match(request).await.unwrap();
    assert!(record.encoded_len() > 4 << 20);
}
