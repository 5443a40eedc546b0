//! The Rust client for Parlor: sessions, safe retries and streams that resume.
