//! A JSON value that keeps its author's order of keys, and its words on one line.

use std::fmt;
use std::iter::from_fn;

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};

use crate::terminal::plain;

pub enum Node {
    Null,
    Bool(bool),
    /// A string or a number, not yet safe for a terminal.
    Text(String),
    List(Vec<Node>),
    Object(Vec<(String, Node)>),
}

impl Node {
    /// What is no JSON is kept as text.
    pub fn read(json: &str) -> Self {
        serde_json::from_str(json).unwrap_or_else(|_| Self::Text(json.into()))
    }

    /// It holds no other value.
    pub fn is_leaf(&self) -> bool {
        self.depth() == 0
    }

    pub fn depth(&self) -> usize {
        let deepest = match self {
            Self::List(items) => items.iter().map(Self::depth).max(),
            Self::Object(members) => members.iter().map(|(_, value)| value.depth()).max(),
            _ => None,
        };
        deepest.map_or(0, |depth| depth + 1)
    }

    /// The whole value on one line, safe for a terminal.
    pub fn words(&self) -> String {
        match self {
            Self::Bool(true) => "yes".into(),
            Self::Bool(false) => "no".into(),
            Self::Text(text) if text.trim().is_empty() => format!("\"{}\"", plain(text)),
            Self::Text(text) => plain(text),
            Self::List(items) if !items.is_empty() => {
                let spaced = items.iter().any(|item| matches!(item, Self::Text(text) if text.trim().contains(' ')));
                items.iter().map(Self::item).collect::<Vec<_>>().join(if spaced { ", " } else { " " })
            }
            Self::Object(members) if !members.is_empty() => {
                let member = |(key, value): &(String, Self)| match value {
                    Self::Bool(true) => plain(key),
                    Self::Object(inner) if !inner.is_empty() => format!("{} ({})", plain(key), value.words()),
                    _ => format!("{} {}", plain(key), value.words()),
                };
                members.iter().map(member).collect::<Vec<_>>().join(", ")
            }
            _ => "none".into(),
        }
    }

    /// Its words among those of its neighbours in a list.
    pub fn item(&self) -> String {
        match self {
            Self::Null => "·".into(),
            Self::Text(text) if text.trim().is_empty() => "·".into(),
            Self::Bool(_) | Self::Text(_) => self.words(),
            _ => format!("({})", self.words()),
        }
    }
}

impl<'de> Deserialize<'de> for Node {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(NodeVisitor)
    }
}

struct NodeVisitor;

impl<'de> Visitor<'de> for NodeVisitor {
    type Value = Node;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<Node, E> {
        Ok(Node::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Node, E> {
        Ok(Node::Bool(value))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Node, E> {
        Ok(Node::Text(number.to_string()))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Node, E> {
        Ok(Node::Text(number.to_string()))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Node, E> {
        Ok(Node::Text(format!("{number:?}")))
    }

    fn visit_str<E>(self, text: &str) -> Result<Node, E> {
        Ok(Node::Text(text.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Node, A::Error> {
        from_fn(|| items.next_element().transpose()).collect::<Result<_, _>>().map(Node::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Node, A::Error> {
        from_fn(|| members.next_entry().transpose()).collect::<Result<_, _>>().map(Node::Object)
    }
}
