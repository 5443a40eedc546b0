//! The protos, for turning messages into JSON and back. They are read on first use.

use std::sync::LazyLock;

use prost_reflect::DescriptorPool;

pub(crate) static POOL: LazyLock<DescriptorPool> = LazyLock::new(|| {
    DescriptorPool::decode(parlor_proto::DESCRIPTORS).expect("the descriptors that are built in are valid")
});
