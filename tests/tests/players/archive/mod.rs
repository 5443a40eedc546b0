//! What is the archive's own. The tests of ended matches elsewhere run against it too, as `archived::…`.

mod moving;
mod outages;
mod restoring;
mod starting;

use parlor_testbed::Redis;

use crate::prelude::*;

fn redis(service: &Service) -> &Redis {
    let Store::Redis(redis) = &service.store else { panic!("the service is on one Redis") };
    redis
}

/// Every record, due time and index entry in the store that names this match, by its text or its bytes.
async fn traces(service: &Service, id: &str) -> Vec<String> {
    let config = parlor_store::Config::Redis(parlor_store::RedisConfig::new(redis(service).url()));
    let digits = id.replace('-', "");
    let bytes = u128::from_str_radix(&digits, 16).unwrap().to_be_bytes().escape_ascii().to_string();
    let mut lines = parlor_store::inventory(config).await.unwrap();
    lines.retain(|line| line.contains(id) || line.contains(&bytes));
    lines
}

/// How many of the archive's records and chats hold this text.
async fn mentions(service: &Service, text: &str) -> usize {
    let all = "SELECT record FROM parlor.match_records UNION ALL SELECT chat FROM parlor.match_chats";
    service.postgres().sql(&format!("SELECT FROM ({all}) AS it WHERE position('{text}' IN record) > 0")).await.len()
}
