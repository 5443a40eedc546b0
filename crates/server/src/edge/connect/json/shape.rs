//! What a message's JSON must have at each place, and how to say so.

use prost_reflect::{FieldDescriptor, Kind, MessageDescriptor};

#[derive(Clone)]
pub(super) enum Shape {
    One(Kind),
    List(Kind),
    /// With values of this kind.
    Map(Kind),
    /// The value of an unknown field.
    Any,
}

impl Shape {
    pub fn of(field: &FieldDescriptor) -> Self {
        match field.kind() {
            Kind::Message(entry) if field.is_map() => Self::Map(entry.map_entry_value_field().kind()),
            kind if field.is_list() => Self::List(kind),
            kind => Self::One(kind),
        }
    }

    /// The message, if this is an object of its fields. Well-known types have forms of their own.
    pub fn message(&self) -> Option<&MessageDescriptor> {
        match self {
            Self::One(Kind::Message(message)) if message.package_name() != "google.protobuf" => Some(message),
            _ => None,
        }
    }

    /// A field goes by its name in JSON and by its name in the proto.
    pub fn field(&self, key: &str) -> Option<FieldDescriptor> {
        self.message().and_then(|it| it.get_field_by_json_name(key).or_else(|| it.get_field_by_name(key)))
    }

    pub fn under(&self, key: &str) -> Self {
        match self {
            Self::Map(kind) => Self::One(kind.clone()),
            _ => self.field(key).map_or(Self::Any, |field| Self::of(&field)),
        }
    }

    pub fn item(&self) -> Self {
        match self {
            Self::List(kind) => Self::One(kind.clone()),
            _ => Self::Any,
        }
    }

    /// What is wrong with any value that does not fit, as the rest of a sentence about its place.
    pub fn demand(&self) -> String {
        let kind = match self {
            Self::One(kind) => kind,
            Self::List(_) => return "must be a list".into(),
            Self::Map(_) => return "must be an object".into(),
            Self::Any => return "is not valid".into(),
        };
        let whole = |least: i128, most: i128| format!("must be a whole number from {least} to {most}");
        match kind {
            Kind::Double | Kind::Float => "must be a number".into(),
            Kind::Int32 | Kind::Sint32 | Kind::Sfixed32 => whole(i32::MIN.into(), i32::MAX.into()),
            Kind::Int64 | Kind::Sint64 | Kind::Sfixed64 => whole(i64::MIN.into(), i64::MAX.into()),
            Kind::Uint32 | Kind::Fixed32 => whole(0, u32::MAX.into()),
            Kind::Uint64 | Kind::Fixed64 => whole(0, u64::MAX.into()),
            Kind::Bool => "must be true or false".into(),
            Kind::String => "must be a string".into(),
            Kind::Bytes => "must be a string of base64".into(),
            Kind::Enum(names) => {
                format!(
                    "must be one of {}",
                    names.values().map(|it| it.name().to_owned()).collect::<Vec<_>>().join(", ")
                )
            }
            Kind::Message(message) => match message.full_name() {
                "google.protobuf.Duration" => "must be a string of seconds, such as \"90s\" or \"1.5s\"".into(),
                "google.protobuf.Timestamp" => "must be a string such as \"2030-01-31T12:00:00Z\"".into(),
                _ => "must be an object".into(),
            },
        }
    }
}
