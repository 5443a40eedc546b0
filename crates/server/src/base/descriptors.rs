//! The protos, for turning messages into JSON and back. They are read on first use.

use std::sync::LazyLock;

use prost_reflect::DescriptorPool;

/// Parlor's own, the health service's, and those of a refusal's details.
pub(crate) static POOL: LazyLock<DescriptorPool> = LazyLock::new(|| {
    let mut pool = DescriptorPool::new();
    for set in [parlor_proto::DESCRIPTORS, tonic_health::pb::FILE_DESCRIPTOR_SET, tonic_types::pb::FILE_DESCRIPTOR_SET]
    {
        pool.decode_file_descriptor_set(set).expect("the descriptors that are built in are valid");
    }
    pool
});
