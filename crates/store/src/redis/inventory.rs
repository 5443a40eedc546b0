//! Lists everything under the key prefix.

use redis::cmd;

use super::keys::Contents;
use super::scan::Found;
use super::{Redis, byte_strings};
use crate::Result;

impl Redis {
    pub async fn inventory(&self) -> Result<Vec<String>> {
        let (mut lines, mut scan) = (Vec::new(), self.scan()?);
        while let Some(found) = scan.next().await? {
            for Found { key, partition, contents } in found {
                let set = match contents {
                    Contents::Layout => continue,
                    Contents::Due => "due".to_owned(),
                    Contents::Index(index) => format!("index {index}"),
                    Contents::Record(name) | Contents::Unknown(name) => {
                        lines.push(format!("record {name}"));
                        continue;
                    }
                };
                let members = self.query(partition, &set, || cmd("ZRANGE").arg(&key).arg(0).arg(-1).take()).await?;
                lines.extend(byte_strings(members).iter().map(|member| format!("{set} {}", member.escape_ascii())));
            }
        }
        Ok(lines)
    }
}
