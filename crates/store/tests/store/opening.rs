//! A Redis that cannot serve is refused at the start, in one line that says what to do.

use parlor_store::{Config, RedisConfig};
use parlor_testbed::{Options, Port, Redis, Sentinel};

use crate::script::{Ear, key, log, open, step, stored};

pub async fn refusal(config: Config) -> String {
    assert!(!format!("{config:?}").contains("secret"));
    let line = parlor_store::open(config).await.err().expect("a refusal").to_string();
    assert!(!line.contains('\n') && !line.contains("secret"), "{line}");
    line
}

async fn refuses(config: RedisConfig, cause: &str) {
    let line = refusal(Config::Redis(config)).await;
    assert!(line.contains(cause), "{line}");
}

#[tokio::test]
async fn a_wrong_setting_is_named() {
    let port = Port::reserve();
    let url = |scheme| RedisConfig::new(format!("{scheme}://me:secret@127.0.0.1:{}", port.number()));
    refuses(url("http"), "must begin with redis://").await;
    refuses(RedisConfig::new("redis://me:secret"), "port").await;
    refuses(RedisConfig { key_prefix: "{a}".to_owned(), ..url("redis") }, "--redis-key-prefix").await;
    refuses(RedisConfig { ca_file: Some("ca.pem".into()), ..url("redis") }, "needs TLS").await;
    refuses(RedisConfig { ca_file: Some("/no/such.pem".into()), ..url("rediss") }, "cannot read").await;
    refuses(url("redis"), "cannot reach Redis at 127.0.0.1").await;
    refuses(url("redis+cluster"), "cannot reach Redis at 127.0.0.1").await;
}

#[tokio::test]
async fn a_wrong_password_certificate_or_right_is_named() {
    let redis = Redis::start_with(Options::default().secure()).await;
    let config = |url: String| RedisConfig { ca_file: redis.ca_file(), ..RedisConfig::new(url) };
    refuses(config(redis.url().replace("user%2F", "wrong-")), "refused the user or password").await;
    refuses(config(format!("rediss://127.0.0.1:{}", redis.port())), "needs a password").await;
    refuses(RedisConfig::new(redis.url().replace("rediss", "redis")), "rediss").await;
    let stranger = Options::default().secure();
    refuses(RedisConfig { ca_file: stranger.ca_file(), ..config(redis.url()) }, "certificate").await;
    redis.command::<()>(&["ACL", "SETUSER", "parlor", "-zadd", "resetchannels"]).await;
    refuses(config(redis.url()), "denies ZADD, SPUBLISH").await;
}

#[tokio::test]
async fn a_url_of_the_wrong_topology_is_named() {
    let sentinel = Sentinel::start().await;
    let [primary, replica] = sentinel.nodes() else { panic!("two nodes") };
    refuses(RedisConfig::new(replica.url()), "is a replica").await;
    refuses(RedisConfig::new(sentinel.sentinels()[0].url()), "is a sentinel").await;
    refuses(RedisConfig::new(sentinel.url() + "x"), "knows no primary of that name").await;
    refuses(RedisConfig::new(primary.url().replace("redis", "redis+cluster")), "not a cluster node").await;
    refuses(RedisConfig::new(primary.url().replace("redis", "redis+sentinel") + "/main"), "not a sentinel").await;
    refuses(RedisConfig { min_replicas: 2, ..RedisConfig::new(sentinel.url()) }, "--redis-min-replicas asks for 2")
        .await;
    let node = Redis::start_with(
        Options::default().config(format!("cluster-enabled yes\ncluster-port {}", Port::reserve().number())),
    )
    .await;
    refuses(RedisConfig::new(node.url()), "redis+cluster://").await;
}

#[tokio::test]
async fn data_of_another_layout_is_refused() {
    let redis = Redis::start().await;
    open(RedisConfig::new(redis.url())).await;
    let keys: Vec<String> = redis.command(&["KEYS", "*"]).await;
    for (marker, cause) in
        [("layout=2", "upgrade Parlor"), ("layout=1 partitions=16", "16 partitions"), ("?", "not Parlor's")]
    {
        redis.command::<()>(&["SET", &keys[0], marker]).await;
        refuses(RedisConfig::new(redis.url()), cause).await;
    }
}

#[tokio::test]
async fn prefixes_and_databases_share_nothing() {
    let (redis, key) = (Redis::start().await, key(1, "match"));
    let (store, neighbour) = crate::script::pair(RedisConfig::new(redis.url())).await;
    let (ear, _subscription) = Ear::on(&*store, &key).await;
    let prefixed = RedisConfig { key_prefix: "parlor:test".to_owned(), ..RedisConfig::new(redis.url()) };
    for config in [prefixed, RedisConfig::new(redis.url() + "/1")] {
        stored(&*open(config).await, step(&key, None, "theirs")).await;
    }
    stored(&*neighbour, step(&key, None, "ours")).await;
    parlor_testbed::until("the listener hears", || async { !ear.entries().is_empty() }).await;
    assert_eq!(ear.entries(), ["ours"]);
    assert_eq!(log(&*store, &key).await, ["ours"]);
}
