//! A network between a client and a server, in which answers get lost.

use parlor_tests::Server;
use tokio::io::{copy, sink};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::broadcast;

pub struct Relay {
    pub address: String,
    faults: broadcast::Sender<()>,
}

impl Relay {
    pub async fn before(server: &Server) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let relay = Self { address: listener.local_addr().unwrap().to_string(), faults: broadcast::Sender::new(8) };
        let (target, faults) = (server.address().to_owned(), relay.faults.clone());
        tokio::spawn(async move {
            loop {
                let (client, _) = listener.accept().await.unwrap();
                tokio::spawn(carry(client, TcpStream::connect(&target).await.unwrap(), faults.subscribe()));
            }
        });
        relay
    }

    /// The connections that are open now still carry requests, but nothing back.
    pub fn mute(&self) {
        self.faults.send(()).unwrap();
    }

    /// Closes the connections that are muted.
    pub fn cut(&self) {
        self.mute();
    }
}

async fn carry(mut client: TcpStream, mut server: TcpStream, mut faults: broadcast::Receiver<()>) {
    client.set_nodelay(true).and(server.set_nodelay(true)).unwrap();
    let ((mut requests, mut to_client), (mut answers, mut to_server)) = (client.split(), server.split());
    let back = async {
        tokio::select! {
            biased;
            _ = faults.recv() => {}
            _ = copy(&mut answers, &mut to_client) => return,
        }
        let mut nowhere = sink();
        tokio::select! {
            _ = faults.recv() => {}
            _ = copy(&mut answers, &mut nowhere) => {}
        }
    };
    tokio::select! {
        _ = copy(&mut requests, &mut to_server) => {}
        () = back => {}
    }
}
