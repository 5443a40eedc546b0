//! A bare HTTP/1.1 and gRPC-Web client, so that a test decides every byte and when it is sent.

use std::collections::HashMap;

use parlor_tests::{Server, within};
use prost::Message;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;

pub const LIST_GAMES: &str = "/parlor.v1.GameService/ListGames";
pub const GRPC_WEB: &str = "content-type: application/grpc-web+proto";

/// A message with its gRPC prefix.
pub fn framed(message: &impl Message) -> Vec<u8> {
    [&[0][..], &(message.encoded_len() as u32).to_be_bytes(), &message.encode_to_vec()].concat()
}

/// One request and its response, on a connection of their own.
pub struct Exchange {
    socket: BufReader<TcpStream>,
    pub status: u16,
    headers: HashMap<String, String>,
    unread: Vec<u8>,
}

impl Exchange {
    /// Sends a whole request, such as `GET /`, and reads the head of its response.
    pub async fn send(server: &Server, request: &str, headers: &[&str], body: &[u8]) -> Self {
        let mut exchange = Self::begin(server, request, headers, body.len()).await;
        exchange.finish(body).await;
        exchange
    }

    /// Makes a gRPC-Web call.
    pub async fn call(server: &Server, path: &str, headers: &[&str], message: &impl Message) -> Self {
        Self::send(server, &format!("POST {path}"), &[&[GRPC_WEB], headers].concat(), &framed(message)).await
    }

    /// Sends only the head of a request.
    pub async fn begin(server: &Server, request: &str, headers: &[&str], length: usize) -> Self {
        let mut socket = BufReader::new(TcpStream::connect(server.address()).await.unwrap());
        let headers: String = headers.iter().map(|header| format!("{header}\r\n")).collect();
        let head = format!("{request} HTTP/1.1\r\nhost: parlor\r\ncontent-length: {length}\r\n{headers}\r\n");
        socket.write_all(head.as_bytes()).await.unwrap();
        Self { socket, status: 0, headers: HashMap::new(), unread: Vec::new() }
    }

    /// Sends these bytes of the body, and reads the head of a response.
    pub async fn finish(&mut self, body: &[u8]) {
        self.socket.write_all(body).await.unwrap();
        self.status = self.line().await.split(' ').nth(1).expect("a status line").parse().unwrap();
        while let Some((name, value)) = self.line().await.split_once(": ") {
            self.headers.insert(name.to_owned(), value.to_owned());
        }
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(String::as_str)
    }

    /// The next chunk of the response's body.
    pub async fn chunk(&mut self) -> Vec<u8> {
        let mut chunk = vec![0; usize::from_str_radix(&self.line().await, 16).unwrap()];
        assert!(!chunk.is_empty(), "the body has ended");
        within("a chunk", self.socket.read_exact(&mut chunk)).await.unwrap();
        self.line().await;
        chunk
    }

    pub async fn message<T: Message + Default>(&mut self) -> T {
        let (flag, message) = self.frame().await;
        assert_eq!(flag, 0, "{}", String::from_utf8_lossy(&message));
        T::decode(&*message).unwrap()
    }

    /// The trailers that follow the remaining messages, without spaces.
    pub async fn trailers(&mut self) -> String {
        loop {
            if let (0x80, trailers) = self.frame().await {
                return String::from_utf8(trailers).unwrap().replace(' ', "");
            }
        }
    }

    async fn frame(&mut self) -> (u8, Vec<u8>) {
        let [flag, length @ ..]: [u8; 5] = self.take(5).await.try_into().unwrap();
        (flag, self.take(u32::from_be_bytes(length) as usize).await)
    }

    async fn take(&mut self, count: usize) -> Vec<u8> {
        while self.unread.len() < count {
            let chunk = self.chunk().await;
            self.unread.extend(chunk);
        }
        self.unread.drain(..count).collect()
    }

    async fn line(&mut self) -> String {
        let mut line = String::new();
        within("a line of the response", self.socket.read_line(&mut line)).await.unwrap();
        line.trim_end().to_owned()
    }
}
