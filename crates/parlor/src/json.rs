//! Protobuf JSON for any of Parlor's messages, by reflection, so that no game needs code here.

use std::sync::LazyLock;

use anyhow::Context;
use parlor_proto::v1;
use prost_reflect::{DescriptorPool, DeserializeOptions, DynamicMessage, MessageDescriptor, SerializeOptions};
use serde_json::Value;

static POOL: LazyLock<DescriptorPool> =
    LazyLock::new(|| DescriptorPool::decode(parlor_proto::DESCRIPTORS).unwrap_or_default());

/// A message whose descriptor is known.
pub trait Json: prost::Message + Default + PartialEq {
    const NAME: &str;

    /// The message with every field, those at their defaults too.
    fn to_json(&self) -> anyhow::Result<Value> {
        let mut message = DynamicMessage::new(descriptor(Self::NAME)?);
        message.transcode_from(self)?;
        let options = SerializeOptions::new().skip_default_fields(false);
        Ok(message.serialize_with_options(serde_json::value::Serializer, &options)?)
    }

    /// The message on one line, for people.
    fn to_line(&self) -> String {
        crate::terminal::plain(&self.to_json().map_or_else(|error| error.to_string(), |json| json.to_string()))
    }

    /// Reads field names in either case. A field that this version does not know is refused if `strict`.
    fn from_json(text: &str, strict: bool) -> anyhow::Result<Self> {
        let mut reader = serde_json::Deserializer::from_str(text);
        let options = DeserializeOptions::new().deny_unknown_fields(strict);
        let message = DynamicMessage::deserialize_with_options(descriptor(Self::NAME)?, &mut reader, &options)?;
        reader.end()?;
        Ok(message.transcode_to()?)
    }
}

fn descriptor(name: &str) -> anyhow::Result<MessageDescriptor> {
    POOL.get_message_by_name(name).with_context(|| format!("this build lacks the descriptor of {name}"))
}

macro_rules! known {
    ($($message:ident),*) => {
        $(impl Json for v1::$message {
            const NAME: &str = concat!("parlor.v1.", stringify!($message));
        })*
    };
}
known!(ExportMatchResponse, Fairness, GameEffect, GameOptions, GameView, Move, Outcome);
